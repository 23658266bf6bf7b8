import Anthropic from '@anthropic-ai/sdk';
import { MockActivityEnvironment } from '@temporalio/testing';
import { DefaultLogger } from '@temporalio/worker';
import { classifyError } from '../../activities/claude/request/classify-error';
import { Progress } from '../../activities/claude/stream/progress';
import { readReply } from '../../activities/claude/response/read-reply';
import { streamReply } from '../../activities/claude/stream/stream-reply';
import { completeMessage } from '../../testing/fake-claude/complete-message';
import { streamEvents } from '../../testing/fake-claude/stream-events';
import { agentWith } from './harness';

const QUIET = new DefaultLogger('ERROR');

export const REQUEST = {
  model: 'claude-sonnet-5-6',
  max_tokens: 1_000,
  system: [{ type: 'text', text: 'You help customers. '.repeat(50) }],
  tools: [],
  messages: [{ role: 'user', content: [{ type: 'text', text: 'Refund 1042' }] }],
};

/** A fixture's message, billed at 100 tokens in and 10 out unless it says otherwise. */
export const messageOf = (fixture) =>
  completeMessage({ ...fixture, usage: { input_tokens: 100, output_tokens: 10, ...fixture.usage } }, REQUEST, false);

export const eventsOf = (fixture) =>
  JSON.parse(JSON.stringify(Object.values(streamEvents(messageOf(fixture), fixture)).flat()));

export const sse = (events) =>
  events
    .map((event) => (typeof event === 'string' ? event : `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`))
    .join('');

const oneByOne = (events) => ReadableStream.from(events.map((event) => Buffer.from(sse([event]))));

/** Gives `change` each event of that type, to alter in place. */
export const edit = (type, change) => (events) => {
  for (const event of events) if (event.type === type) change(event);
  return events;
};

export const without =
  (...types) =>
  (events) =>
    events.filter(({ type }) => !types.includes(type));

/** Options for a client that reaches nothing but `body`. */
export const answering = (body, headers = { 'content-type': 'text/event-stream' }) => ({
  baseURL: 'http://127.0.0.1',
  fetch: async () => new Response(body, { headers }),
});

/** Reads one response as a round does, through the real SDK. `body` is a list of events, or what a `Response` takes. */
export async function receive(body, { request = {}, agent = {}, client = undefined, flush = async () => true } = {}) {
  client ??= new Anthropic({ apiKey: 'dummy', ...answering(Array.isArray(body) ? oneByOne(body) : body) });
  const attempt = { scope: { id: 'c1' }, progress: new Progress('reply'), flush: () => flush(attempt.progress) };
  const streamed = await new MockActivityEnvironment({}, { logger: QUIET }).run(() =>
    streamReply({ ...agentWith(agent), client }, { ...REQUEST, ...request }, attempt, () => {}),
  );
  const { usage, newText: shown } = attempt.progress;
  if ('message' in streamed) return { usage, shown, ...readReply(streamed.message) };
  const { passing, cause } = classifyError(streamed.error);
  return { usage, shown, cause, kind: passing ? 'outage' : 'failed' };
}
