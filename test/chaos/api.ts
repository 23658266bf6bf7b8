import { setTimeout } from 'node:timers/promises';
import { EventSource } from 'eventsource';
import { jwt } from '../support/tokens';

const LONGEST_PAUSE_MS = 4_000;

/** The HTTP API for one customer with their staff and the shop's systems, on each server in turn. */
export function apiFor(customer: string, urls: string[]) {
  const headersOf = {
    customer: { authorization: `Bearer ${jwt({ sub: customer })}` },
    staff: { authorization: `Bearer ${jwt({ sub: `staff for ${customer}`, roles: ['staff'] })}` },
    manager: { authorization: `Bearer ${jwt({ sub: `manager for ${customer}`, roles: ['staff', 'manager'] })}` },
    director: { authorization: `Bearer ${jwt({ sub: `director for ${customer}`, roles: ['staff', 'manager'] })}` },
    backend: { authorization: `Bearer ${jwt({ sub: `shop for ${customer}`, roles: ['backend'] })}` },
  };
  let requests = 0;
  const anyServer = () => urls[requests++ % urls.length];

  /** Tries until a server gives an answer, as a careful client would. */
  async function call(who: keyof typeof headersOf, path: string, body = undefined, key = undefined) {
    const isForm = body instanceof FormData;
    const headers = {
      ...headersOf[who],
      ...(!isForm && { 'content-type': 'application/json' }),
      ...(key && { 'idempotency-key': key }),
    };
    const request = { method: body ? 'POST' : 'GET', headers, body: isForm ? body : JSON.stringify(body) };
    for (let pause = 500; ; pause = Math.min(pause * 1.5, LONGEST_PAUSE_MS)) {
      const answer = await fetch(anyServer() + path, request)
        .then(async (response) => ({ ...(await response.json()), code: response.status }))
        .catch(() => undefined);
      if (answer?.code < 500 && answer.code !== 429) return answer;
      await setTimeout(pause);
    }
  }

  /** Collects a conversation's events. It resumes by Last-Event-ID, on whichever server. */
  function follow(path: string) {
    const events = [];
    const stream = new EventSource(`${anyServer()}${path}/events`, {
      // It would give up at a 503, so that is made a network error.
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
    return { events, seen, close: () => stream.close() };
  }

  return { call, follow };
}
