import { crc32 } from 'node:zlib';
import { AnthropicBedrock } from '@anthropic-ai/bedrock-sdk';
import Anthropic from '@anthropic-ai/sdk';
import { AnthropicVertex } from '@anthropic-ai/vertex-sdk';
import fc from 'fast-check';
import { reply, toolUse } from 'holdline/testing';
import { NO_USAGE } from '../../../contract/budgets';
import { answering, edit, eventsOf, messageOf, receive, sse, without } from '../../support/responses';

const INPUT = { order: '1042', note: 'Damaged in the post, as the photograph shows', amount: 120 };
const TEXT = 'I am sorry that the book came damaged. İade 📚 is on its way.';
const refunds = reply({ type: 'thinking' }, TEXT, toolUse('refund', INPUT, 'a'));
const CONTENT = messageOf(refunds).content;
const WHOLE = { kind: 'reply', text: TEXT, shown: TEXT, content: [{ type: 'thinking' }, { text: TEXT }, CONTENT[2]] };
const BILLED = { inputTokens: 100, outputTokens: 10 };

const onStart = (change) => edit('message_start', change);
const onBlock = (change) => edit('content_block_start', change);
const onDelta = (change) => edit('content_block_delta', change);
const onEnd = (change) => edit('message_delta', change);
const onEach = (change) => (events) => (events.forEach(change), events);
const both = (first, second) => (events) => second(first(events));
const insert =
  (at, ...more) =>
  (events) =>
    events.toSpliced(at, 0, ...more);
const asText = (change) => (events) => change(sse(events));
const onLastInput = (change) => (events) => (change(events.findLast(({ delta }) => delta?.partial_json)), events);
const closing = (stop_reason, usage) => ({ type: 'message_delta', delta: { stop_reason }, usage });
const overloaded = { type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } };

/** A body that gives these events, and then breaks off or stays open. */
const then = (ending) => (events) =>
  new ReadableStream({ start: (body) => body.enqueue(Buffer.from(sse(events))), pull: ending });
const drops = then((body) => body.error(new TypeError('terminated')));
const hangs = then(() => new Promise(() => {}));

test.each([
  ['nothing odd', (events) => events],
  ['no usage at the start', onStart(({ message }) => delete message.usage)],
  ['no content at the start', onStart(({ message }) => delete message.content)],
  ['a start without a message', onStart((event) => delete event.message)],
  ['no start', without('message_start')],
  ['two starts', (events) => [events[0], ...events]],
  ['no message_stop', without('message_stop')],
  ['no content_block_stop', without('content_block_stop')],
  ['no indexes', onEach((event) => delete event.index)],
  ['no index on deltas', onDelta((event) => delete event.index)],
  ['no index on blocks', onBlock((event) => delete event.index)],
  ['indexes as text', onEach((event) => (event.index &&= `${event.index}`))],
  ['indexes from 1', onEach((event) => 'index' in event && event.index++)],
  ['one index for all', onEach((event) => (event.index &&= 0))],
  [
    'blocks without their empty fields',
    onBlock(({ content_block: b }) => delete b.text && delete b.thinking && delete b.input),
  ],
  ['no start of the text', (events) => events.filter(({ content_block }) => content_block?.type !== 'text')],
  ['deltas without a type', onDelta(({ delta }) => delete delta.type)],
  ['citations that are no list', onBlock(({ content_block: b }) => b.type === 'text' && (b.citations = 7))],
  [
    'the empty first piece of an input left out',
    insert(-6, { type: 'content_block_delta', index: 2, delta: { type: 'input_json_delta' } }),
  ],
  [
    'empty text inside a call',
    insert(-4, { type: 'content_block_delta', index: 2, delta: { type: 'text_delta', text: '' } }),
  ],
  ['counts as text', onEnd((event) => (event.usage = { input_tokens: '100', output_tokens: '10' }))],
  ['zeros at the start', onStart(({ message }) => (message.usage = { input_tokens: 0, output_tokens: 0 }))],
  ['zero input at the end', onEnd(({ usage }) => (usage.input_tokens = 0))],
  ['negative input at the end', onEnd(({ usage }) => (usage.input_tokens = -1))],
  ['odd parts of usage', onEnd(({ usage }) => Object.assign(usage, { iterations: [null], cache_creation: 'NaN' }))],
  ['a last message_delta of zeros and nulls', insert(-1, closing(null, { input_tokens: 0, output_tokens: 0 }))],
  [
    'usage after the end',
    (events) => [...onEnd((event) => delete event.usage)(events), closing(null, { output_tokens: 10 })],
  ],
  ['a stop reason too early', insert(4, closing('end_turn'))],
  [
    'unknown events',
    insert(2, { type: 'gateway_info' }, 'event: x\ndata: null\n\n', 'event: y\ndata: hi\n\n', ': note\n\n'),
  ],
  ['[DONE] at the end', (events) => [...events, 'event: done\ndata: [DONE]\n\n']],
  ['an error after the stop reason', insert(-1, overloaded)],
  ['a dropped socket after the stop reason', both(without('message_stop'), drops)],
  ['a stream that stays open after the stop reason', both(without('message_stop'), hangs)],
  ['no event lines', asText((text) => text.replace(/^event: .*\n/gm, ''))],
  ['types only in the event lines', asText((text) => text.replace(/^data: \{"type":"\w+",?/gm, 'data: {'))],
  ['no blank lines', asText((text) => text.replaceAll('\n\n', '\n').trim())],
  ['carriage returns', asText((text) => text.replaceAll('\n', '\r'))],
  ['plain JSON', () => JSON.stringify(messageOf(refunds), null, 2)],
  ['the message in one event', () => [`data: ${JSON.stringify(messageOf(refunds))}\n\n`]],
  [
    'the message in its start',
    () => [{ type: 'message_start', message: messageOf(refunds) }, { type: 'message_stop' }],
  ],
  ['the content both in the start and streamed', onStart(({ message }) => (message.content = CONTENT))],
])('a response with %s is read whole, and counted exactly', async (_name, change) => {
  expect(await receive(change(eventsOf(refunds)))).toMatchObject({ ...WHOLE, usage: BILLED });
});

test.each([
  ['is left out at the end', onEnd((event) => delete event.usage), 100],
  ['is null at the end', onEnd((event) => (event.usage = null)), 100],
  ['has no output', onEnd(({ usage }) => delete usage.output_tokens), 100],
  ...[0, -5, 'NaN', null, 1e308, {}].map((odd) => [
    `has ${JSON.stringify(odd)} as its output`,
    onEnd(({ usage }) => (usage.output_tokens = odd)),
    100,
  ]),
  ['is nowhere', onEach((event) => delete (event.message ?? event).usage), undefined],
  [
    'is all zeros',
    onEach((event) => ((event.message ?? event).usage = { input_tokens: 0, output_tokens: 0 })),
    undefined,
  ],
  ['is not in plain JSON', () => JSON.stringify({ content: CONTENT, stop_reason: 'tool_use' }), undefined],
])('usage that %s is estimated, and not too low', async (_name, change, exactInput) => {
  const { usage, ...read } = await receive(change(eventsOf(refunds)));

  expect(read).toMatchObject(WHOLE);
  // The prompt has some 1,000 characters, and the reply some 150.
  expect(usage.inputTokens).toEqual(exactInput ?? expect.closeTo(600, -2.5));
  expect(usage.outputTokens).toBeGreaterThan(50);
  expect(usage.outputTokens).toBeLessThan(300);
  expect(usage.usd).toBeCloseTo((usage.inputTokens * 2 + usage.outputTokens * 10) / 1e6, 9);
});

test("calls that Claude's running code makes are free, as the API says", async () => {
  const caller = { type: 'code_execution_20260120', tool_id: 'srvtoolu_1' };
  const usage = { input_tokens: 0, output_tokens: 0 };

  const read = await receive(JSON.stringify({ content: [{ ...CONTENT[2], caller }], stop_reason: 'tool_use', usage }));

  expect(read.usage).toMatchObject({ inputTokens: 0, outputTokens: 0, usd: 0 });
});

test('an image is not estimated by its bytes', async () => {
  const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'A'.repeat(1e6) } };
  const request = { messages: [{ role: 'user', content: [image] }] };

  const { usage } = await receive('{"content":"Nice."}', { request });

  expect(usage.inputTokens).toBeCloseTo(5_500, -3);
});

test.each([
  ['a cut input', onLastInput(({ delta }) => (delta.partial_json = delta.partial_json.slice(0, -2)))],
  ['an input that is not JSON', onLastInput(({ delta }) => (delta.partial_json += 'oops'))],
  ['an input that is a number', () => eventsOf({ ...refunds, raw_input: '12' })],
  [
    'a piece of input that is not text',
    insert(-4, { type: 'content_block_delta', index: 2, delta: { partial_json: 0 } }),
  ],
  ['a delta that is lost inside an input', insert(-4, { type: 'content_block_delta', index: 2 })],
  [
    'a piece of input without its text',
    insert(-4, { type: 'content_block_delta', index: 2, delta: { type: 'input_json_delta' } }),
  ],
  ['a garbled event', insert(-4, 'event: content_block_delta\ndata: {"type":"content_bl\n\n')],
  ['a call without a name', onBlock(({ content_block }) => delete content_block.name)],
  ['a call without a type', onBlock(({ content_block: b }) => b.name && delete b.type)],
  ['an input without its call', (events) => events.filter(({ content_block }) => !content_block?.name)],
  ['a call without a stop reason', onEnd(({ delta }) => delete delta.stop_reason)],
  ['a call without a message_delta', without('message_delta')],
  ['a second message inside it', (events) => [...events.slice(0, -4), ...events]],
  [
    'an input that may be for either of two calls',
    () => {
      const [start, first, input, stop, second, ...rest] = eventsOf(reply(toolUse('a', { all: true }), toolUse('b')));
      return [start, first, second, { ...input, index: undefined }, stop, ...rest.slice(1)];
    },
  ],
  ['a web page for a body', () => '<html>Welcome</html>'],
  ["another API's JSON", () => '{"choices":[]}'],
  ["another API's stream", () => 'data: {"choices":[]}\n\ndata: [DONE]\n\n'],
])('a response with %s runs nothing, is counted, and is not bought again', async (_name, change) => {
  const { kind, usage } = await receive(change(eventsOf(refunds)));

  expect(kind).toBe('failed');
  expect(usage.inputTokens).toBeGreaterThanOrEqual(100);
});

test('an input that is not JSON still lets the stop reason and the usage through', async () => {
  const cut = { ...refunds, raw_input: '{"order": A1', stop_reason: 'max_tokens' };

  expect(await receive(eventsOf(cut))).toMatchObject({ kind: 'cut', usage: BILLED });
});

test.each([
  ['has no stop reason', onEnd(({ delta }) => delete delta.stop_reason), { kind: 'reply', text: TEXT }],
  [
    'has no delta at its end',
    both(
      without('message_stop'),
      onEnd((event) => delete event.delta),
    ),
    { kind: 'reply' },
  ],
  ['has no message_delta', without('message_delta'), { kind: 'reply', text: TEXT }],
  [
    'uses every token',
    onEnd((event) => Object.assign(event, closing(null, { output_tokens: 1_000 }))),
    { kind: 'cut' },
  ],
])('words alone, in a response that %s', async (_name, change, expected) => {
  expect(await receive(change(eventsOf(reply(TEXT))))).toMatchObject(expected);
});

test.each([
  ['ends', (events) => events],
  ['ends inside an event', (events) => [...events, 'event: content_block_delta\ndata: {"type":"con']],
  ['is dropped', drops],
  ['has an error', (events) => [...events, overloaded]],
  ['has an error without an event line', (events) => [...events, `data: ${JSON.stringify(overloaded)}\n\n`]],
  ['ends after a count so far', (events) => [...events, closing(null, {})]],
  ['ends after a stop reason that came too early', insert(4, closing('end_turn', { output_tokens: 1 }))],
])('a stream that %s part-way is an outage, and its output is counted', async (_name, change) => {
  const { kind, usage } = await receive(change(eventsOf(refunds).slice(0, -4)));

  expect([kind, usage.inputTokens]).toEqual(['outage', 100]);
  expect(usage.outputTokens).toBeGreaterThan(25);
});

test.each([
  ['nothing', ''],
  ['only pings', sse([{ type: 'ping' }])],
  ['an error', sse([overloaded])],
  ['an error as plain JSON', JSON.stringify(overloaded)],
])('a response of %s is an outage that cost nothing', async (_name, body) => {
  const { kind, usage } = await receive(body);

  expect(kind).toBe('outage');
  expect(usage).toBe(NO_USAGE);
});

test('what Claude wrote before its round was given up is stored as spent', async () => {
  const stored = [];
  async function flush({ newText: text, usage }) {
    stored.push(usage.outputTokens);
    if (text) throw new Error('Superseded.');
    return true;
  }

  await expect(receive(hangs(eventsOf(refunds).slice(0, -4)), { flush })).rejects.toThrow('Superseded.');

  expect(stored.at(-1)).toBeGreaterThan(25);
});

test('whichever field is missing or odd, a response is counted, is not bought again, and runs no other input', async () => {
  const cited = { type: 'text', text: TEXT, citations: [{ type: 'char_location', document_title: 'Terms' }] };
  const fixture = {
    ...reply(
      { type: 'compaction', content: 'Ada wrote.' },
      { type: 'fallback', from: { model: 'claude-opus-5-6' }, to: { model: 'claude-sonnet-5-6' } },
      { type: 'thinking', thinking: 'Hm.' },
      { type: 'server_tool_use', id: 's', name: 'web_search' },
      { type: 'web_search_tool_result', tool_use_id: 's', content: [] },
      cited,
      toolUse('refund', INPUT, 'a'),
    ),
    container: { id: 'box', expires_at: '2027-01-01T00:00:00Z' },
  };
  const pathsIn = (value) =>
    Object.entries(typeof value === 'object' ? (value ?? {}) : {}).flatMap(([key, part]) => [
      [key],
      ...pathsIn(part).map((path) => [key, ...path]),
    ]);
  const faults = [];

  for (const path of pathsIn(eventsOf(fixture)).filter(({ length }) => length > 1)) {
    for (const odd of [undefined, null, 'odd']) {
      const events = eventsOf(fixture);
      const names = events.map(({ type }) => type);
      path.slice(0, -1).reduce((value, key) => value[key], events)[path.at(-1)] = odd;
      const frames = events.map((event, index) => `event: ${names[index]}\ndata: ${JSON.stringify(event)}\n\n`);
      const { kind, usage, content = [] } = await receive(frames);
      const inputs = content.filter(({ type }) => type === 'tool_use').map(({ input }) => JSON.stringify(input));
      const isCounted = usage.inputTokens >= 100 && usage.outputTokens > 0 && usage.usd > 0 && usage.usd < 1;
      if (kind === 'outage' || !isCounted || inputs.some((input) => input !== JSON.stringify(INPUT)))
        faults.push(`${names[path[0]]} ${path.join('.')} = ${JSON.stringify(odd)}: ${kind} ${inputs}`);
    }
  }

  expect(faults).toEqual([]);
});

test('a response is the same wherever its chunks end', async () => {
  const bodies = [sse(eventsOf(refunds)), JSON.stringify(messageOf(refunds), null, 1)];

  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...bodies),
      fc.constantFrom('\n', '\r\n'),
      fc.integer({ min: 1, max: 99 }),
      async (body, lineEnd, size) => {
        const bytes = Buffer.from(body.replaceAll('\n', lineEnd));
        const chunks = Array.from({ length: bytes.length / size + 1 }, (_, at) =>
          bytes.subarray(at * size, (at + 1) * size),
        );

        expect(await receive(ReadableStream.from(chunks))).toMatchObject({ ...WHOLE, usage: BILLED });
      },
    ),
    { seed: 1042, numRuns: 40 },
  );
});

describe('other clients', () => {
  const lacking = () =>
    both(
      without('message_stop'),
      onStart(({ message }) => delete message.usage),
    )(eventsOf(refunds));

  /** One message of AWS's event stream. */
  function awsFrame(event) {
    const number = (value) => Buffer.from(value.toString(16).padStart(8, '0'), 'hex');
    const checked = (...parts) => Buffer.concat([...parts, number(crc32(Buffer.concat(parts)))]);
    const header = (name, value) => [name.length, ...Buffer.from(name), 7, 0, value.length, ...Buffer.from(value)];
    const headers = Buffer.from([...header(':message-type', 'event'), ...header(':event-type', 'chunk')]);
    const payload = Buffer.from(JSON.stringify({ bytes: Buffer.from(JSON.stringify(event)).toString('base64') }));
    return checked(checked(number(16 + headers.length + payload.length), number(headers.length)), headers, payload);
  }

  test.each([
    [
      'Bedrock',
      () =>
        new AnthropicBedrock({
          awsRegion: 'us-east-1',
          apiKey: 'dummy',
          ...answering(Buffer.concat(lacking().map(awsFrame)), {
            'content-type': 'application/vnd.amazon.eventstream',
          }),
        }),
    ],
    [
      'Vertex',
      () =>
        new AnthropicVertex({
          region: 'global',
          projectId: 'shop',
          authClient: { getRequestHeaders: async () => new Headers({ authorization: 'Bearer dummy' }) },
          ...answering(sse(lacking())),
        }),
    ],
  ])("%s's stream is mended too", async (_name, makeClient) => {
    expect(await receive(null, { client: makeClient() })).toMatchObject({ ...WHOLE, usage: BILLED });
  });

  test.each([
    ['without usage is kept', onEnd((event) => delete event.usage), WHOLE],
    ['with a cut input runs nothing', () => eventsOf({ ...refunds, cut_input: 20 }), { kind: 'failed' }],
  ])('behind a wrapper that passes no options on, a response %s', async (_name, change, expected) => {
    const real = new Anthropic({ apiKey: 'dummy', ...answering(sse(change(eventsOf(refunds)))) });
    const client = { beta: { messages: { stream: (body) => real.beta.messages.stream(body) } } };

    expect(await receive(null, { client })).toMatchObject(expected);
  });
});
