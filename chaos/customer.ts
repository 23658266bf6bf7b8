import { setTimeout } from 'node:timers/promises';
import { EventSource } from 'eventsource';
import { jwt } from '../test/support/tokens';

/** Plays one conversation over HTTP, as its customer and as the member of staff who decides. */
export async function playConversation({ customer, tool, decision, asksForNews }, { urls, backend }) {
  const headersOf = {
    customer: { authorization: `Bearer ${jwt({ sub: customer })}` },
    staff: { authorization: `Bearer ${jwt({ sub: `staff for ${customer}`, roles: ['staff'] })}` },
  };
  let requests = 0;
  const anyServer = () => urls[requests++ % urls.length];

  /** Tries until a server gives an answer, as a careful client would. */
  async function call(who, path, body = undefined, key = undefined) {
    for (; ; await setTimeout(500)) {
      const headers = { ...headersOf[who], 'content-type': 'application/json', ...(key && { 'idempotency-key': key }) };
      const answer = await fetch(anyServer() + path, {
        method: body ? 'POST' : 'GET',
        headers,
        body: JSON.stringify(body),
      })
        .then(async (response) => ({ ...(await response.json()), code: response.status }))
        .catch(() => undefined);
      if (answer?.code < 500) return answer;
    }
  }

  const path = `/conversations/${(await call('customer', '/conversations', { agent: 'chaos' })).id}`;
  const events = [];
  const stream = new EventSource(`${anyServer()}${path}/events`, {
    // It resumes by Last-Event-ID, on whichever server. It would give up at a 503, so that is made a network error.
    async fetch(_url, init) {
      const response = await fetch(`${anyServer()}${path}/events`, {
        ...init,
        headers: { ...init.headers, ...headersOf.staff },
      });
      if (!response.ok) throw new Error(await response.text());
      return response;
    },
  });
  stream.onmessage = ({ data }) => events.push(JSON.parse(data));
  async function seen(test) {
    while (!events.some(test)) await setTimeout(50);
    return events.find(test);
  }

  const sent = [];
  async function say(text) {
    const { code } = await call('customer', `${path}/messages`, { text }, text);
    if (code !== 202) throw new Error(`A message got ${code}.`);
    sent.push(text);
  }

  await say(`${customer} wants a ${tool}`);
  const { toolUseId } = await seen(({ type }) => type === 'approval_requested');
  if (asksForNews) await say(`${customer} asks for news`);
  const { code } = await call('staff', `${path}/approvals/${toolUseId}`, { decision }, 'decision');
  if (code > 202) throw new Error(`A decision got ${code}.`);
  await say(`${customer} says thanks`);

  let status;
  for (; (status = await call('staff', path)).state !== 'idle'; await setTimeout(1_000)) {
    const doubt = status.pending.find(({ kind }) => kind === 'unknown_outcome');
    const happened = backend.timesPaid(customer) > 0;
    if (doubt && (happened || Date.parse(doubt.settledAt) < Date.now()))
      await call('staff', `${path}/resolutions/${toolUseId}`, { happened });
  }
  await seen(({ offset }) => offset === status.offset);
  stream.close();
  return { sent, events, status };
}
