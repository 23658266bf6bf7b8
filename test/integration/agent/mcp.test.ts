import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { mcpTools } from 'holdline';
import { reply, toolUse } from 'holdline/testing';
import { updateCall } from '../../../store/ledger/ledger';
import { Store } from '../../../store/store';
import { freePort } from '../../../worker/ports';
import { newDatabase } from '../../support/databases';
import { eventually, logs, resultsIn, useTemporal } from '../../support/harness';
import { offer, text, useMcp } from '../../support/mcp';
import { useProcesses } from '../../support/processes';

const { start } = useTemporal();
const shell = useProcesses();
const { scripted, folder, closeLater } = useMcp();
const everything = require.resolve('@modelcontextprotocol/server-everything/dist/index.js');
const stdio = { command: process.execPath, args: [everything, 'stdio'] };
let httpServer;
afterAll(() => httpServer?.kill('SIGKILL'));

async function http() {
  const port = await freePort();
  const args = ['--require', join(__dirname, '../../support/loopback-only.cjs'), everything, 'streamableHttp'];
  httpServer = spawn(process.execPath, args, { env: { PORT: `${port}` }, stdio: ['ignore', 'ignore', 'pipe'] });
  await once(httpServer.stderr, 'data');
  return { url: `http://127.0.0.1:${port}/mcp` };
}

test.each([
  ['stdio', () => stdio],
  ['streamable HTTP', http],
])('over %s, classified tools run, input is validated, and the rest wait for staff', async (_name, server) => {
  const tools = { 'get-sum': { effect: 'read' }, 'get-tiny-image': { effect: 'read' } };
  const calls = [
    toolUse('get-sum', { a: 2, b: 3 }),
    toolUse('get-sum', { a: 'two' }),
    toolUse('get-tiny-image'),
    toolUse('echo', { message: 'hi' }),
  ];
  const t = await start({ tools: [mcpTools({ server: await server(), tools })] }, [reply(...calls), reply('Done.')]);

  expect((await t.say('Go')).pending).toMatchObject([{ tool: 'echo', from: 'staff' }]);
  await t.decide('approve');

  expect(t.requests[0].tools.filter(({ strict }) => strict)).toEqual([]);
  expect(resultsIn(t.requests[1])).toMatchObject([
    { content: [{ text: expect.stringContaining('5') }] },
    { is_error: true, content: expect.stringContaining('Invalid input') },
    { content: expect.arrayContaining([expect.objectContaining({ type: 'image' })]) },
    { content: [{ text: 'Echo: hi' }] },
  ]);
});

test('a server that dies mid-call leaves an unknown outcome, and is started again for the next call', async () => {
  const payments = join(shell.folder, 'payments');
  const server = { command: process.execPath, args: [join(__dirname, '../../support/dying-mcp-server.mjs'), payments] };
  const t = await start({ tools: [mcpTools({ server })] }, [
    reply(toolUse('bank_pay', { die: true }, 'a')),
    reply(toolUse('bank_pay', { die: false })),
    reply('Both paid.'),
  ]);
  await t.say('Pay twice');

  expect((await t.decide('approve')).state).toBe('awaiting_resolution');
  await t.chat.resolve({ toolUseId: 'a', happened: true, by: 'sam' });
  await t.settled();

  expect((await t.decide('approve')).reply).toBe('Both paid.');
  expect(readFileSync(payments, 'utf8')).toBe('paid\npaid\n');
});

test('a misspelt tool, a write without an approval and a missing server are named before any conversation', async () => {
  expect(() => mcpTools({ server: stdio, tools: { echo: { effect: 'idempotent' } } })).toThrow(/"echo" writes/);
  await expect(start({ tools: [mcpTools({ server: stdio, tools: { ehco: { effect: 'read' } } })] })).rejects.toThrow(
    /no tool "ehco". It has echo/,
  );
  await expect(start({ tools: [mcpTools({ server: { command: 'no-such-program' } })] })).rejects.toThrow(
    /MCP server "no-such-program"/,
  );
});

const isError = (words) => ({ result: { content: [text(words)], isError: true } });
const invalidParams = (message) => ({ error: { code: -32602, message } });
const logged = (words) =>
  eventually(() => logs.some(({ message, meta }) => `${message} ${meta?.error?.message}`.includes(words)));

test("isError from a write is an unknown outcome with the server's words in the log, and Claude cannot repeat it", async () => {
  const { server, heard } = await scripted();
  const input = isError('The reply from the CRM was lost');
  const t = await start(
    { tools: [mcpTools({ server, tools: { act: { effect: 'at-most-once', approval: 'none' } } })] },
    [reply(toolUse('act', input, 'a')), reply(toolUse('act', input)), reply('Done once.')],
  );

  expect((await t.say('Go')).pending).toMatchObject([{ kind: 'unknown_outcome' }]);
  await logged('The reply from the CRM was lost');
  await t.chat.resolve({ toolUseId: 'a', happened: true, by: 'sam' });

  expect((await t.settled()).reply).toBe('Done once.');
  expect(heard('tools/call')).toHaveLength(1);
});

test('refusals reach Claude after one attempt, beside a tool that could not be loaded', async () => {
  const { server, heard } = await scripted({ tools: [offer('find'), offer('pay'), offer('odd', { inputSchema: 1 })] });
  const tools = { find: { effect: 'read' }, pay: { effect: 'idempotent', approval: 'none', errorMeansNoChange: true } };
  const calls = [
    toolUse('find', invalidParams('No such field')),
    toolUse('pay', invalidParams('No such currency')),
    toolUse('pay', isError('No funds')),
  ];
  const t = await start({ tools: [mcpTools({ server, tools })] }, [reply(...calls), reply('Sorry.')]);

  await t.say('Go');

  expect(resultsIn(t.requests[1])).toMatchObject(
    ['No such field', 'No such currency', 'No funds'].map((words) => ({
      is_error: true,
      content: expect.stringContaining(words),
    })),
  );
  expect(heard('tools/call')).toHaveLength(3);
  await logged('Tool "odd" of MCP server');
});

test('an idempotent write is retried after isError, and is unknown if only its retry is refused', async () => {
  const { server, heard } = await scripted();
  const t = await start({ tools: [mcpTools({ server, tools: { act: { effect: 'idempotent', approval: 'none' } } })] }, [
    reply(toolUse('act', { attempts: [isError('Lost'), {}] })),
    reply(toolUse('act', { attempts: [isError('Lost'), invalidParams('Already refunded')] }, 'b')),
  ]);

  expect((await t.say('Go')).pending).toMatchObject([{ kind: 'unknown_outcome', toolUseId: 'b' }]);

  expect(resultsIn(t.requests[1])).toMatchObject([{ content: [text('done')] }]);
  expect(heard('tools/call')).toHaveLength(4);
  await logged('Already refunded');
});

test('a refusal proves nothing if another attempt has started the write since this one looked', async () => {
  const { server } = await scripted();
  const databaseUrl = await newDatabase(folder);
  const store = await Store.open(databaseUrl);
  closeLater(() => store.close());
  const now = new Date().toISOString();
  const check = (_input, { conversationId, toolUseId }) =>
    store.write(conversationId, (locked) => updateCall(locked, toolUseId, { started_at: now, settled_at: now }));
  const tools = [mcpTools({ server, tools: { act: { effect: 'idempotent', approval: 'none', check } } })];
  const t = await start({ tools }, [reply(toolUse('act', invalidParams('Already paid')))], { worker: { databaseUrl } });

  expect((await t.say('Go')).pending).toMatchObject([{ kind: 'unknown_outcome' }]);
});

test('a write that the server turns away has failed, and only the log says why', async () => {
  const { server } = await scripted({ transport: 'json' });
  const t = await start({ tools: [mcpTools({ server })] }, [
    reply(toolUse('act', { status: 401, raw: 'Token revoked' })),
    reply('Later.'),
  ]);
  await t.say('Go');

  await t.decide('approve');

  expect(resultsIn(t.requests[1])).toMatchObject([{ is_error: true, content: expect.not.stringContaining('Token') }]);
  await logged('Token revoked');
});
