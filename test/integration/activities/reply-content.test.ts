import Anthropic, { betaRefusalFallbackMiddleware } from '@anthropic-ai/sdk';
import fc from 'fast-check';
import { reply, toolUse } from 'holdline/testing';
import { ShownText } from '../../../activities/claude/response/shown-text';
import { edit, eventsOf, messageOf, receive, sse } from '../../support/responses';

const SONNET = 'claude-sonnet-5-6';
const OPUS = 'claude-opus-4-8';
const read = (...parts) => receive(eventsOf(reply(...parts)));
const typesOf = ({ content }) => content.map(({ type }) => type);

const thinking = (text = '') => ({ type: 'thinking', thinking: text });
const cited = (text, ...citations) => ({ type: 'text', text, citations });
const searchCall = (id = 's') => ({ type: 'server_tool_use', id, name: 'web_search' });
const search = [searchCall(), { type: 'web_search_tool_result', tool_use_id: 's', content: [] }];
const remoteCall = (id = 'm') => ({ type: 'mcp_tool_use', id, name: 'find', server_name: 'crm', input: { q: 1 } });
const remote = [remoteCall(), { type: 'mcp_tool_result', tool_use_id: 'm', is_error: false, content: 'Ada' }];
const fallback = { type: 'fallback', from: { model: SONNET }, to: { model: OPUS }, trigger: { type: 'refusal' } };
const summary = (content) => ({ type: 'compaction', content, encrypted_content: null });
const advice = { type: 'advisor_tool_result', tool_use_id: 'v', content: { type: 'advisor_result', text: 'Refund.' } };
const advisor = [{ type: 'server_tool_use', id: 'v', name: 'advisor' }, advice];

const webPage = (url, title) => ({
  type: 'web_search_result_location',
  url,
  title,
  cited_text: '8',
  encrypted_index: 'x',
});
const found = (source, title) => ({
  type: 'search_result_location',
  source,
  title,
  cited_text: '8',
  search_result_index: 0,
  start_block_index: 0,
  end_block_index: 1,
});
const inDocument = (type, unit, document_title) => ({
  type,
  cited_text: '8',
  document_index: 0,
  document_title,
  [`start_${unit}`]: 1,
  [`end_${unit}`]: 2,
});
const IN_DOCUMENTS = [
  inDocument('char_location', 'char_index', 'Terms'),
  inDocument('page_location', 'page_number', null),
  inDocument('content_block_location', 'block_index', 'Hours'),
];

describe('what the customer reads', () => {
  test.each([
    ['a server tool', ['One moment.', ...search, 'We open at eight.'], 'One moment.\n\nWe open at eight.'],
    ['a remote tool', ['One moment.', ...remote, 'ok'], 'One moment.\n\nok'],
    ['thinking', ['Yes.', thinking('Secret.'), 'At eight.'], 'Yes.\n\nAt eight.'],
    ['a call', ['First.', toolUse('status'), 'Second.'], 'First.\n\nSecond.'],
    ['a block of a new kind', ['First.', { type: 'hologram' }, 'Second.'], 'First.\n\nSecond.'],
    ['a tool and line breaks', ['First.\n', ...search, ' ', '\n\nSecond.'], 'First.\n\nSecond.'],
    ['nothing but tools', [...search, '\n', ...remote, 'Only.', thinking(), ' '], 'Only.'],
    ['citations', ['We open', ' ', cited('at eight', webPage('https://a.example')), '.'], 'We open at eight.'],
    ['a fallback inside a word', ['We open at ei', fallback, thinking(), 'ght.'], 'We open at eight.'],
    ['a fallback after a sentence', ['One moment.', fallback, 'We open.'], 'One moment.\n\nWe open.'],
  ])('text around %s', async (_name, parts, text) => {
    expect(await read(...parts)).toMatchObject({ text, shown: text });
  });

  test('blank text is never shown', async () => {
    expect(await read(' \n', toolUse('wait'))).toMatchObject({ kind: 'reply', text: '', shown: '' });
  });

  const words = fc.string({ unit: fc.constantFrom('a', 'B', '.', ' ', '\n', '📚'), maxLength: 6 });
  const parts = fc.array(fc.oneof(words, words, fc.constantFrom(thinking('Secret'), fallback, advice)));

  test('the screen only grows, and ends the same however the text is cut into deltas', () => {
    fc.assert(
      fc.property(parts, (parts) => {
        const [whole, inPieces] = [new ShownText(), new ShownText()];
        for (const part of parts) {
          if (typeof part !== 'string') {
            for (const shown of [whole, inPieces]) shown.interrupt(part);
            continue;
          }
          whole.add(part);
          for (const piece of part) {
            const before = inPieces.text;
            inPieces.add(piece);
            expect(inPieces.text.startsWith(before)).toBe(true);
          }
        }
        expect(inPieces.text).toBe(whole.text);
      }),
      { seed: 1042, numRuns: 500 },
    );
  });

  test('a streamed reply, its deltas and a plain one agree, and hold every word once', async () => {
    await fc.assert(
      fc.asyncProperty(parts, async (parts) => {
        const fixture = reply(...parts, 'End');
        const [streamed, plain] = [await receive(eventsOf(fixture)), await receive(JSON.stringify(messageOf(fixture)))];

        expect([streamed.shown, plain.text]).toEqual([streamed.text, streamed.text]);
        const written = fixture.content.map(({ text = '' }) => text).join('');
        expect(streamed.text.replace(/\s/g, '')).toBe(written.replace(/\s/g, ''));
      }),
      { seed: 1042, numRuns: 100 },
    );
  });

  const updates = { thinking: { type: 'adaptive', display: 'updates' } };
  const remark = [thinking('It is with a colleague.'), toolUse('wait')];

  test.each([
    ['updates are asked for', updates, [thinking(), ...remark], 'It is with a colleague.'],
    [
      'Claude thinks between tools',
      { thinking: { type: 'between_tools' } },
      ['Yes.', ...remark],
      'Yes.\n\nIt is with a colleague.',
    ],
    ['it may be reasoning', { thinking: { type: 'adaptive', display: 'summarized' } }, remark, ''],
    ['the model chooses what to display', {}, remark, ''],
    ['another model has taken over', updates, [fallback, ...remark], ''],
    ['no call follows', updates, [thinking('Interrupted.'), 'Yes.'], 'Yes.'],
  ])('a remark that comes as thinking, when %s', async (_name, request, parts, text) => {
    const read = await receive(eventsOf(reply(...parts)), { request });

    expect(read).toMatchObject({ text, shown: text });
    expect(read.content).toContainEqual(expect.objectContaining(parts.findLast(({ type }) => type === 'thinking')));
  });

  test.each([
    [
      'web pages',
      [webPage('https://a.example', 'A'), webPage('https://b.example', null)],
      [
        { title: 'A', url: 'https://a.example' },
        { title: 'https://b.example', url: 'https://b.example' },
      ],
    ],
    [
      'search results with one title',
      [found('https://a.example/1', 'Help'), found('https://a.example/2', 'Help')],
      [
        { title: 'Help', url: 'https://a.example/1' },
        { title: 'Help', url: 'https://a.example/2' },
      ],
    ],
    [
      'search results without an address',
      [found('kb-7', 'Hours'), found('kb-7', 'Hours'), found('kb-8', '')],
      [{ title: 'Hours' }, { title: 'kb-8' }],
    ],
    ['documents', IN_DOCUMENTS, [{ title: 'Terms' }, { title: 'Document' }, { title: 'Hours' }]],
    ['nothing that can be named', [null, 7, { type: 'hologram_location' }], []],
  ])('citations of %s', async (_name, citations, sources) => {
    expect((await read(cited('At eight.', ...citations))).citations).toEqual(sources);
  });
});

describe('what goes back to Claude', () => {
  const result = (name) => ({ type: `${name}_tool_result`, tool_use_id: name, content: { type: `${name}_result` } });
  const EVERY_KIND = [
    summary('Ada wrote.'),
    fallback,
    thinking('Hm.'),
    { type: 'redacted_thinking', data: 'x' },
    ...search,
    ...remote,
    ...advisor,
    ...['web_fetch', 'code_execution', 'bash_code_execution', 'text_editor_code_execution', 'tool_search'].map(result),
    { type: 'container_upload', file_id: 'file_1' },
    { type: 'mcp_tool_listing', mcp_server_name: 'crm', tools: [{ name: 'find', input_schema: {} }] },
    cited('At eight.', ...IN_DOCUMENTS, webPage('https://a.example', null), found('kb-7', 'Hours')),
    {
      ...toolUse('refund', { type: 'text', z: 1, a: 2 }, 'a'),
      caller: { tool_id: 's', type: 'code_execution_20260120' },
    },
  ];

  test('every kind of block goes back byte for byte, less the fields that the API refuses', async () => {
    const message = messageOf(reply(...EVERY_KIND));
    const expected = JSON.stringify(message.content);
    const sent = JSON.parse(JSON.stringify(message));
    for (const block of sent.content) {
      for (const part of [block, block.caller ?? {}]) part.provider_fields = { cost: 1 };
      for (const citation of block.citations ?? []) citation.file_id = null;
    }

    expect(JSON.stringify((await receive(JSON.stringify(sent))).content)).toBe(expected);
  });

  test.each([
    [
      'thinking without a signature',
      [
        { type: 'thinking', thinking: 'Hm.' },
        { type: 'thinking', signature: 'x' },
      ],
      [],
    ],
    ['a summary that is null, empty or missing', [summary(null), summary(''), summary(undefined)], []],
    ['a server result without content', [{ type: 'web_search_tool_result', tool_use_id: 's' }], []],
    [
      'a citation that is incomplete',
      [cited('Eight', { type: 'char_location' })],
      [{ type: 'text', text: 'Eight', citations: null }],
    ],
    ['half a character', [{ type: 'text', text: 'a\ud83d \\ud83d' }], [{ type: 'text', text: 'a\ufffd \\ud83d' }]],
    ['a block of a new kind', [{ type: 'hologram', data: 1 }], [{ type: 'hologram', data: 1 }]],
    [
      'a call with nulls',
      [{ type: 'tool_use', id: 'a', name: 'f', input: null, caller: null }],
      [{ type: 'tool_use', id: 'a', name: 'f', input: {} }],
    ],
    ['an input as JSON text', [toolUse('f', '{"a":1}', 'a')], [toolUse('f', { a: 1 }, 'a')]],
  ])('%s', async (_name, blocks, kept) => {
    const end = { type: 'text', text: 'Done.' };

    const read = await receive(JSON.stringify({ content: [...blocks, end], stop_reason: 'tool_use' }));

    expect([read.content, read.summarises]).toEqual([[...kept, end], false]);
  });

  test('a block of a new kind that came in pieces is left out', async () => {
    const piece = { type: 'content_block_delta', index: 0, delta: { type: 'hologram_delta', light: 1 } };

    expect(typesOf(await receive(eventsOf(reply({ type: 'hologram' }, 'Yes.')).toSpliced(2, 0, piece)))).toEqual([
      'text',
    ]);
  });

  test('of a model that declined, only words and finished server calls stay', async () => {
    const declined = [thinking(), 'Let me', ...search, searchCall('open'), remoteCall('open too'), toolUse('refund')];

    const kept = await read(
      ...declined,
      fallback,
      { type: 'hologram' },
      toolUse('pay'),
      fallback,
      thinking(),
      toolUse('status'),
    );

    expect(kept.content.map(({ type, name }) => name ?? type)).toEqual([
      'text',
      'web_search',
      'web_search_tool_result',
      'fallback',
      'fallback',
      'thinking',
      'status',
    ]);
  });

  test.each([false, true])(
    'a call that a fallback cut short does not spoil the reply (marked incomplete: %s)',
    async (incomplete) => {
      const events = eventsOf(reply(toolUse('refund', { order: '1' }), fallback, 'No.'));
      events[2].delta.partial_json = '{"order": A';
      Object.assign(events[3], { incomplete });
      if (incomplete) for (const event of events.slice(4, -2)) event.index--;

      expect(typesOf(await receive(events))).toEqual(['fallback', 'text']);
    },
  );

  test.each([
    [{ id: 'box' }, { id: 'box', expiresAt: expect.stringMatching(/^20/) }],
    [{ expires_at: '2027-01-01T00:00:00Z' }, undefined],
    ['box', undefined],
  ])('the container %j', async (given, container) => {
    const events = edit('message_delta', ({ delta }) => (delta.container = given))(eventsOf(reply('Yes.')));

    expect((await receive(events)).container).toEqual(container);
  });
});

describe('what is counted', () => {
  const part = (type, model, input_tokens, output_tokens) => ({ type, model, input_tokens, output_tokens });
  const own = part('message', SONNET, 100, 10);
  const price = { input: 1, output: 1, cacheWrite5m: 1, cacheWrite1h: 1, cacheRead: 1 };

  // In millionths of a dollar, a token of Sonnet costs 2 in and 10 out, one of Opus 5 and 25, and the dearest 10 and 50.
  test.each([
    [
      'turns of a server tool',
      { iterations: [part('message', null, 40, 4), part('message', SONNET, 60, 6)] },
      110,
      300,
    ],
    ['a summary', { iterations: [part('compaction', undefined, 1_000, 100), own] }, 1_210, 3_300],
    ['an advisor', { iterations: [own, part('advisor_message', OPUS, 1_000, 100)] }, 1_210, 7_800],
    [
      'a fallback',
      { iterations: [part('message', SONNET, 200, 20), part('fallback_message', OPUS, 100, 10)] },
      330,
      1_350,
    ],
    ['a fallback alone', { iterations: [part('fallback_message', OPUS, 100, 10)] }, 110, 750],
    ['a fallback without a price', { iterations: [part('fallback_message', 'claude-new', 100, 10)] }, 110, 1_500],
    ["a fallback at the user's price", { iterations: [part('fallback_message', 'ours', 100, 10)] }, 110, 110],
    ["another name for the agent's model", { iterations: [part('message', 'ours', 100, 10)] }, 110, 300],
    ['an iteration of a new kind', { iterations: [own, part('review', OPUS, 100, 10)] }, 220, 1_050],
    ['fast mode', { speed: 'fast' }, 110, 600],
    ['cache writes given only by their length', { cache_creation: { ephemeral_1h_input_tokens: 100 } }, 110, 700],
  ])('%s', async (_name, reported, tokens, millionths) => {
    const { usage } = await receive(eventsOf({ ...reply('Yes.'), usage: reported }), {
      agent: { prices: { ours: price } },
    });

    expect([usage.inputTokens + usage.outputTokens, Math.round(usage.usd * 1e6)]).toEqual([tokens, millionths]);
  });

  test.each([
    ['a summary', [summary('Ada wrote.')]],
    ['an advisor', advisor],
    ['a model that declined', [fallback]],
  ])('%s that the usage does not list is estimated', async (_name, blocks) => {
    expect((await read(...blocks, 'Yes.')).usage.inputTokens).toBeGreaterThan(500);
  });

  test('searches that the usage does not list are counted from their results', async () => {
    expect((await read(...search, 'Yes.')).usage).toMatchObject({ webSearches: 1, usd: expect.closeTo(0.0103, 6) });
  });

  test("the SDK's own fallback reads as the API's does", async () => {
    const stop_details = { type: 'refusal', fallback_credit_token: 'credit', fallback_has_prefill_claim: true };
    const answers = [{ ...reply('We open at ei'), stop_reason: 'refusal', stop_details }, reply('ght.')];
    const client = new Anthropic({
      apiKey: 'dummy',
      baseURL: 'http://127.0.0.1',
      logLevel: 'off',
      middleware: [betaRefusalFallbackMiddleware([{ model: OPUS }])],
      fetch: async () => new Response(sse(eventsOf(answers.shift()))),
    });

    expect(await receive(null, { client })).toMatchObject({
      text: 'We open at eight.',
      usage: { usd: expect.closeTo(0.00105, 9) },
    });
  });
});
