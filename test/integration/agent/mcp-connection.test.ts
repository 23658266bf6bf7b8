import { writeFileSync } from 'node:fs';
import { McpConnection } from '../../../agent/mcp/connection';
import { eventually } from '../../support/harness';
import { text, useMcp } from '../../support/mcp';
import { isRunning } from '../../support/processes';

const { scripted, open, newPath, closeLater } = useMcp();
const DONE = { done: [text('done')] };
const notFound = { error: { code: -32601, message: 'Method not found' } };

/** Starts a call that runs until it is let go. */
async function hold({ heard }, call, script = {}) {
  const until = newPath();
  const outcome = call({ ...script, until });
  await eventually(() => heard('tools/call').length > 0);
  return () => (writeFileSync(until, ''), outcome);
}

/** A connection with little patience. */
async function connect({ server }) {
  const connection = new McpConnection(server, 200);
  closeLater(() => connection.close());
  await connection.hasTools();
  const call = (input, options) => connection.request('tools/call', { name: 'act', arguments: input }, options);
  return { connection, call };
}

test.each([
  ['stdio', 'answers ping with "method not found"', notFound],
  ['stdio', 'answers ping with an internal error', { error: { code: -32603, message: 'Oops' } }],
  ['stdio', 'answers ping with null', { result: null }],
  ['stdio', 'ignores ping', 'ignored'],
  ['events', 'answers ping with "method not found"', notFound],
  ['json', 'answers ping with HTTP 404', { ...notFound, status: 404 }],
])('over %s, a server that %s is alive', async (transport, _name, ping) => {
  const server = await scripted({ transport, ping });
  const source = await open({ server: server.server });
  const letGo = await hold(server, (input) => source.callUnchecked('act', input));

  expect(await source.call('act')).toEqual(DONE);

  expect(await letGo()).toEqual(DONE);
  expect(server.heard('initialize')).toHaveLength(1);
});

test.each(['stdio', 'json'])(
  'over %s, a server that is silent while it runs a write is waited for',
  async (transport) => {
    const server = await scripted({ transport });
    const { connection, call } = await connect(server);
    const letGo = await hold(server, call, { blocks: true });

    const checks = [connection.ensureAlive(), connection.ensureAlive()];
    await eventually(() => server.heard('ping').length >= 3 || server.heard('initialize').length > 1);

    expect(await letGo()).toEqual({ content: [text('done')] });
    await Promise.all(checks);
    expect(server.heard('initialize')).toHaveLength(1);
  },
);

test('a server that stays silent after its calls have timed out is ended, and started once for all who wait', async () => {
  const server = await scripted();
  const { connection, call } = await connect(server);
  await expect(call({ blocks: true, until: newPath() }, { timeout: 50 })).rejects.toThrow(/timed out/);

  await Promise.all([connection.ensureAlive(), connection.ensureAlive(), connection.ensureAlive()]);

  expect(await call({})).toEqual({ content: [text('done')] });
  expect(server.heard('start').map(({ pid }) => isRunning(pid))).toEqual([false, true]);
});

test('a server that exits between the check and the write is started again for it', async () => {
  const source = await open({ server: (await scripted()).server });
  expect(await source.call('act', { exits: true })).toEqual({ crashed: 'Connection closed' });
  expect(await source.callUnchecked('act')).toEqual(DONE);
});

describe.each([404, 400])('a session that has expired with HTTP %i', (expires) => {
  test.each([
    ['before the check', 'call'],
    ['after the check', 'callUnchecked'],
  ])('%s is replaced, and the write that runs on it finishes', async (_name, call) => {
    const server = await scripted({ transport: 'events' });
    const source = await open({ server: server.server });
    const letGo = await hold(server, (input) => source.call('act', input), { expires });

    expect(await Promise.all([source[call]('act'), source[call]('act')])).toEqual([DONE, DONE]);

    expect(await letGo()).toEqual(DONE);
    expect(server.heard('initialize')).toHaveLength(2);
    expect(server.heard('tools/call')).toHaveLength(3);
  });
});

test('a server that is down fails the check, and a write that cannot be sent has changed nothing', async () => {
  const { server, stop } = await scripted({ transport: 'json' });
  const source = await open({ server });
  await stop();

  expect(await source.call('act')).toEqual({ crashed: 'fetch failed' });
  expect(await source.callUnchecked('act')).toEqual({ refused: expect.stringMatching(/nothing was done/) });
});

test('a call after the worker has stopped starts no server', async () => {
  const { server, heard } = await scripted();
  const source = await open({ server });
  await source.close();

  expect(await source.call('act')).toEqual({ crashed: 'The worker has stopped.' });
  expect(heard('start')).toHaveLength(1);
});
