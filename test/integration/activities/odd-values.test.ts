import { inspect } from 'node:util';
import { toolContent, ToolError } from 'holdline';
import { reply, toolUse } from 'holdline/testing';
import { eventually, logs, ofType, orderTool, refundTool, resultsIn, useTemporal } from '../../support/harness';

const { start } = useTemporal();

function fail() {
  throw new Error('Not readable.');
}
const withFailing = (key, target = {}) => Object.defineProperty(target, key, { get: fail, enumerable: true });
const nested = (depth) => Array.from({ length: depth }).reduce((inner) => ({ inner }), {});

function revoked() {
  const { proxy, revoke } = Proxy.revocable({}, {});
  revoke();
  return proxy;
}

/** Has Claude call `tool` once for each of `values`, with the value's name as the order. */
async function callWithEach(values, tool, options = {}) {
  const calls = Object.keys(values).map((order) => toolUse(tool.name, { order }, order));
  const t = await start({ tools: [tool], ...options }, [reply(...calls)], { respond: () => reply('Noted.') });
  const { events } = await t.say('Go');
  const results = t.requests[1] ? resultsIn(t.requests[1]) : [];
  return {
    t,
    outcomes: ofType(events, 'tool_finished').map(({ outcome }) => outcome),
    contents: Object.fromEntries(results.map(({ tool_use_id, content }) => [tool_use_id, content])),
  };
}

const each = (values, what) => Object.keys(values).map(() => what);
const write = (rules) => refundTool({ effect: 'at-most-once', approval: 'none', ...rules });

test.each([
  ['write', write],
  ['read', (rules) => orderTool('status', rules)],
])('a %s that returns is done, once, whatever it returns', async (_name, toolWith) => {
  const values = {
    getter: withFailing('id'),
    toJSON: { toJSON: fail },
    then: withFailing('then'),
    revoked: revoked(),
    anyKey: new Proxy({}, { get: (_target, key) => (key === 'then' ? undefined : fail()) }),
    deep: nested(50_000),
    notBlocks: toolContent(7),
    bare: Object.assign(Object.create(null), { id: 7n }),
    symbol: Symbol('receipt'),
    blocks: toolContent([null, { type: 'text' }, { type: 'image' }, { type: 'song' }, { type: 'text', text: 'Paid' }]),
  };
  const tool = toolWith({ run: ({ order }) => values[order], check: () => revoked() });

  const { outcomes, contents } = await callWithEach(values, tool);

  expect([outcomes, tool.runs.length]).toEqual([each(values, 'done'), outcomes.length]);
  const { bare, symbol, blocks, ...unshown } = contents;
  expect([bare, symbol]).toEqual(['{"id":7}', 'ok']);
  expect(blocks.map(({ text }) => text)).toEqual(['Paid', expect.stringContaining('4 of')]);
  expect(Object.values(unshown)).toEqual(each(unshown, expect.stringContaining('cannot be shown')));
});

test('a ToolError is a failure, whatever it holds', async () => {
  const errors = {
    number: Object.assign(new ToolError(), { message: 7 }),
    message: withFailing('message', new ToolError()),
    content: withFailing('content', new ToolError('No.')),
    blocks: Object.assign(new ToolError('No.'), { content: [revoked()] }),
  };

  const { outcomes, contents } = await callWithEach(
    errors,
    write({ run: ({ order }) => Promise.reject(errors[order]) }),
  );

  expect(outcomes).toEqual(each(errors, 'failed'));
  const refused = 'The tool refused this call.';
  expect(contents).toEqual({ number: refused, message: refused, content: 'No.', blocks: 'No.' });
});

test('anything else that is thrown is logged, and leaves the outcome to reconcile', async () => {
  const errors = {
    bare: Object.create(null),
    revoked: revoked(),
    name: withFailing('name', new Error()),
    inspect: Object.assign(new Error('Lost.'), { [inspect.custom]: fail }),
  };
  const findings = { bare: withFailing('result', { happened: true }), revoked: { happened: true, result: revoked() } };
  const tool = write({
    run: ({ order }) => Promise.reject(errors[order]),
    reconcile: ({ order }) => findings[order] ?? { happened: true },
  });
  logs.length = 0;

  const { outcomes } = await callWithEach(errors, tool);

  expect([outcomes, tool.runs.length]).toEqual([each(errors, 'done'), outcomes.length]);
  const logged = logs.filter(({ message }) => message === 'Tool "refund" failed').map(({ meta }) => meta.error);
  expect(logged.map((error) => inspect(error) && String(error))).toHaveLength(outcomes.length);
});

test('a finding that cannot be read leaves the outcome unknown, and a hook that throws anything is tried again', async () => {
  const heard = [];
  const notify = ({ id }) => (heard.push(id) === 1 ? Promise.reject(revoked()) : withFailing('then'));
  const tool = write({ run: fail, reconcile: () => withFailing('happened') });

  const { t } = await callWithEach({ a: 1 }, tool, { notify });

  expect((await t.chat.status()).state).toBe('awaiting_resolution');
  await eventually(() => heard.lastIndexOf(heard[0]) > 0);
});
