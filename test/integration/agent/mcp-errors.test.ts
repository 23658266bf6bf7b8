import { join } from 'node:path';
import { offer, text, useMcp } from '../../support/mcp';

const { scripted, open } = useMcp();
const RULES = {
  read: { effect: 'read' },
  write: { effect: 'at-most-once', approval: 'none' },
  vouched: { effect: 'at-most-once', approval: 'none', errorMeansNoChange: true },
};
const NAMES = Object.keys(RULES);
const error = (code, message = 'Bad amount', data = undefined) => ({ error: { code, message, data } });
const isError = (...content) => ({ result: { content, isError: true } });
const [ALL_REFUSED, ALL_CRASHED] = [Array(3).fill('refused'), Array(3).fill('crashed')];
const ONLY_READ_REFUSED = ['refused', 'crashed', 'crashed'];
const ONLY_WRITES_REFUSED = ['crashed', 'refused', 'refused'];

describe('a read, a write, and a write with errorMeansNoChange', () => {
  let server, source;
  beforeAll(async () => {
    server = await scripted({ transport: 'json', tools: NAMES.map((name) => offer(name)) });
    source = await open({ server: server.server, tools: RULES });
  });

  test.each([
    ['isError', isError(text('socket hang up')), ['refused', 'crashed', 'refused'], /socket hang up/],
    ['isError without a word', isError(), ['refused', 'crashed', 'refused'], /^/],
    [
      'isError with an image and structured content',
      { result: { ...isError(text('No'), { type: 'image', data: 'AAAA' }).result, structuredContent: { why: 7 } } },
      ['refused', 'crashed', 'refused'],
      /No\n\[Left out: .*image.\]\n{"why":7}/,
    ],
    [
      "isError about another tool's input",
      isError(text('MCP error -32602: Input validation error: Invalid arguments for tool inner: no')),
      ['refused', 'crashed', 'refused'],
      /inner/,
    ],
    ['invalid params', error(-32602, 'Bad amount', { most: 5 }), ALL_REFUSED, /Bad amount.*{"most":5}/s],
    ['invalid params under HTTP 400', { ...error(-32602), status: 400 }, ALL_REFUSED, /Bad amount/],
    ['invalid params under HTTP 500', { ...error(-32602), status: 500 }, ALL_CRASHED, /Bad amount/],
    ['a parse error', error(-32700), ALL_REFUSED, /Bad amount/],
    ['an invalid request', error(-32600), ALL_REFUSED, /Bad amount/],
    ['method not found', error(-32601), ALL_REFUSED, /Bad amount/],
    ['a URL to visit first', error(-32042), ALL_REFUSED, /Bad amount/],
    ['an internal error', error(-32603), ALL_CRASHED, /Bad amount \(code -32603\)/],
    ["a code of the server's own", error(-32000), ALL_CRASHED, /Bad amount/],
    ['an error that is only a string', { error: 'Bad amount' }, ALL_CRASHED, /Bad amount/],
    ['invalid params beside a result', { ...error(-32602), result: {} }, ALL_CRASHED, /Bad amount/],
    [
      'invalid params about the result',
      error(-32602, 'Invalid structured content for tool pay'),
      ONLY_READ_REFUSED,
      /structured content/,
    ],
    ['a task', { result: { task: { taskId: '1', status: 'working' } } }, ONLY_READ_REFUSED, /gave no result/],
    ['a wish for input', { result: { requestState: 'abc' } }, ONLY_READ_REFUSED, /gave no result/],
    [
      'an interim result with content',
      { result: { resultType: 'input_required', content: [text('Sure?')] } },
      ONLY_READ_REFUSED,
      /gave no result.*Sure\?/,
    ],
    ...[401, 403, 413, 429].map((status) => [`HTTP ${status}`, { status, raw: 'No' }, ONLY_WRITES_REFUSED, /./]),
    ...[400, 404, 500, 504].map((status) => [`HTTP ${status}`, { status, raw: 'Oops' }, ALL_CRASHED, /Oops/]),
  ])('are each sent once, and answered with %s', async (_name, script, kinds, words) => {
    const before = server.heard('tools/call').length;

    const outcomes = await Promise.all(NAMES.map((name) => source.call(name, script)));

    expect(outcomes).toEqual(kinds.map((kind) => ({ [kind]: expect.stringMatching(words) })));
    expect(server.heard('tools/call')).toHaveLength(before + 3);
  });
});

test('our own "method not found", passed back by a running write, is no refusal', async () => {
  const source = await open({ server: (await scripted()).server });
  expect(await source.call('act', { asks: 'roots/list' })).toEqual({ crashed: expect.stringMatching(/asked for/) });
});

test('invalid params about a task that has begun is no refusal', async () => {
  const { server } = await scripted({ tools: [offer('act', { execution: { taskSupport: 'required' } })] });
  const source = await open({ server });
  expect(await source.call('act', { result: { task: { taskId: '1' } } })).toEqual({ crashed: 'Task not found' });
});

test('with the official SDK, a write is refused over its input, and never over its result', async () => {
  const server = { command: process.execPath, args: [join(__dirname, '../../support/checking-mcp-server.mjs')] };
  const source = await open({ server, tools: { pay: RULES.vouched } });

  expect(await source.call('pay_staff', { amount: 13 })).toEqual({ refused: expect.stringMatching(/Unlucky/) });
  expect(await source.call('pay', { amount: 1 })).toEqual({ crashed: expect.stringMatching(/Output validation/) });
  expect(await source.call('pay', { amount: 2 })).toEqual({ crashed: expect.stringMatching(/tools.call result/) });
});
