import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as readText } from 'node:stream/consumers';

const TOKEN = 'xoxb-test';
const LIMITS = { header: 150, section: 3_000, context: 3_000, blocks: 50, value: 2_000, url: 3_000, metadata: 3_000 };

/**
 * The few methods of Slack's Web API that Holdline calls, on loopback. Unlike `emulate`, it holds blocks to Slack's
 * documented limits, and can be made to misbehave.
 */
export async function startFakeSlack() {
  let lastTs = 0;
  const slack = {
    /** Spread it into the options of `slackCards` and `slackReceiver`. */
    options: { token: TOKEN, apiUrl: '' },
    calls: [],
    /** As they stand now, oldest first. */
    messages: [],
    /** What was shown to one user alone. */
    notes: [],
    modals: [],
    /** What Slack would have refused for its size. */
    problems: [],
    cards: () => slack.messages.filter(({ thread_ts }) => !thread_ts),
    replies: () => slack.messages.filter(({ thread_ts }) => thread_ts),
    /** Stands before every call. `act()` carries it out, and gives the usual answer. */
    intercept: (_call, act) => act(),
    close: () => void server.close().closeAllConnections(),
  };

  const methods = {
    'chat.postMessage'(args) {
      lastTs = Math.max(lastTs + 1, Date.now() * 1_000);
      const message = { ...args, ts: (lastTs / 1e6).toFixed(6) };
      slack.messages.push(message);
      return { channel: args.channel, ts: message.ts };
    },
    'chat.update'(args) {
      const at = slack.messages.findIndex(({ channel, ts }) => channel === args.channel && ts === args.ts);
      if (at < 0) return { ok: false, error: 'message_not_found' };
      // A test can keep the earlier object, as a screen that has not been refreshed does.
      slack.messages[at] = { ...slack.messages[at], blocks: undefined, ...args };
      return { channel: args.channel, ts: args.ts };
    },
    'chat.postEphemeral': (args) => void slack.notes.push(args),
    'views.open': ({ view }) => void slack.modals.push(view),
    'conversations.history'({ channel, oldest = 0, cursor = 0 }) {
      const all = slack.cards().filter((card) => card.channel === channel && Number(card.ts) > Number(oldest));
      // Slack may give fewer than the limit.
      const end = Number(cursor) + 2;
      const next_cursor = end < all.length ? String(end) : '';
      return { messages: all.reverse().slice(Number(cursor), end), response_metadata: { next_cursor } };
    },
  };

  function act({ method, args }, authorization) {
    if (authorization !== `Bearer ${TOKEN}`) return refusal('invalid_auth');
    if (!Object.hasOwn(methods, method)) return refusal('unknown_method');
    const problems = problemsOf(args.view ?? args);
    slack.problems.push(...problems);
    return problems.length > 0 ? refusal('invalid_blocks') : Response.json({ ok: true, ...methods[method](args) });
  }

  const server = createServer(async (request, response) => {
    const args = Object.fromEntries(new URLSearchParams(await readText(request)));
    for (const field of ['blocks', 'view']) if (args[field]) args[field] = JSON.parse(args[field]);
    const call = { method: request.url.split('/').at(-1), args, at: Date.now() };
    slack.calls.push(call);
    const answer = await slack.intercept(call, () => act(call, request.headers.authorization));
    response.writeHead(answer.status, Object.fromEntries(answer.headers)).end(await answer.text());
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  slack.options.apiUrl = `http://127.0.0.1:${server.address().port}/api/`;
  return slack;
}

export const refusal = (error) => Response.json({ ok: false, error });

export const rateLimited = (seconds) =>
  Response.json({ ok: false, error: 'ratelimited' }, { status: 429, headers: { 'retry-after': String(seconds) } });

const elementsOf = (block) => block.elements ?? [block];

/** All that a person reads in a message, apart from its buttons. */
export const textOf = ({ blocks, text }) =>
  blocks
    ?.filter(({ type }) => type !== 'actions')
    .flatMap(elementsOf)
    .flatMap((element) => element.text?.text ?? element.text ?? [])
    .join('\n') ?? text;

export const buttonsOf = ({ blocks = [] }) => blocks.filter(({ type }) => type === 'actions').flatMap(elementsOf);

export const labelsOf = (message) => buttonsOf(message).map(({ text }) => text.text);

function problemsOf({ blocks = [], private_metadata = '' }) {
  const over = (what, value) => (value.length > LIMITS[what] ? [`${what} has length ${value.length}`] : []);
  const ofText = (what, text) => (text ? over(what, text) : [`${what} is empty`]);
  return [
    ...over('blocks', blocks),
    ...over('metadata', private_metadata),
    ...blocks
      .filter(({ type }) => type in LIMITS)
      .flatMap((block) => elementsOf(block).flatMap(({ text }) => ofText(block.type, text.text ?? text))),
    ...buttonsOf({ blocks }).flatMap(({ value = '', url = '' }) => [...over('value', value), ...over('url', url)]),
  ];
}
