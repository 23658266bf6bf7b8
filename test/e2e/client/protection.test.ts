import { execFile, execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect as connectSocket } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { createServer } from 'node:tls';
import { promisify } from 'node:util';
import { temporal as proto } from '@temporalio/proto';
import { connect } from 'holdline/client';
import { reply, startFakeClaude, toolUse } from 'holdline/testing';
import { startWorker } from 'holdline/worker';
import { agentWith, eventually, orderTool, refundTool, useTemporal, workflowOf } from '../../support/harness';
import { useProcesses } from '../../support/processes';
import { jwt, SECRET } from '../../support/tokens';

const temporal = useTemporal({ skipTime: false });
const shell = useProcesses();
const [OLD, NEW] = ['old', 'new'].map((id) => `${id}:${randomBytes(32).toString('base64')}`);
const bytesOf = async (handle) =>
  Buffer.from(proto.api.history.v1.History.encode(await handle.fetchHistory()).finish()).toString('latin1');

test('with a key, no text is left in history, and the codec endpoint opens it to its role only', async () => {
  const flaky = orderTool('status', {
    run: (_input, _context, attempt) => (attempt < 3 ? Promise.reject(new Error('PRIVATE failure')) : 'ok'),
  });
  const tools = [flaky, refundTool({ approval: { from: 'staff', summary: () => 'PRIVATE summary' } })];
  const fixtures = [reply(toolUse('status', { order: '1' }), toolUse('refund', { order: '1' })), reply('Done.')];
  const t = await temporal.start({ tools }, fixtures, {
    worker: { ...(await shell.pointAt(temporal.server)), payloadKeys: OLD },
    principal: { id: 'PRIVATE' },
  });
  await t.say('PRIVATE message');
  await t.decide('approve', { note: 'PRIVATE note' });

  expect(await bytesOf(workflowOf(t))).not.toContain('PRIVATE');

  const { output } = await shell.start(['serve', '--port', '0'], /Serving at \S+\n/, {
    HOLDLINE_JWT_SECRET: SECRET,
    HOLDLINE_PAYLOAD_KEYS: ` ${NEW}, ${OLD}\n`,
  });
  const endpoint = `${/Serving at (\S+)/.exec(output)[1]}/codec`;
  const show = [
    'workflow',
    'show',
    '-o',
    'json',
    '--address',
    temporal.server.address,
    '-w',
    t.chat.workflowId,
    '--codec-endpoint',
    endpoint,
  ];
  const showAs = (roles) =>
    promisify(execFile)(process.env.TEMPORAL_CLI, [...show, '--codec-auth', `Bearer ${jwt({ sub: 'sam', roles })}`]);
  const { events } = JSON.parse((await showAs(['codec'])).stdout);
  const signal = events.find(
    (event) => event.workflowExecutionSignaledEventAttributes,
  ).workflowExecutionSignaledEventAttributes;
  expect(atob(signal.input.payloads[0].data)).toContain('PRIVATE message');
  const statusWith = async (token) =>
    (await fetch(`${endpoint}/decode`, { method: 'POST', headers: { authorization: `Bearer ${token}` } })).status;
  expect([await statusWith('none'), await statusWith(jwt({ sub: 'ada' }))]).toEqual([401, 403]);
});

test('a history opens across no key, one key and a rotation, and a worker without the key waits for it', async () => {
  const settings = await shell.pointAt(temporal.server);
  const claude = await startFakeClaude({ respond: () => reply('Hi.') });
  const run = (payloadKeys) => startWorker({ ...settings, payloadKeys, agents: agentWith({ client: claude.client }) });
  let turns;

  for (const payloadKeys of ['', OLD, `${NEW},${OLD}`]) {
    const client = await connect({ ...settings, payloadKeys });
    const chat = await client.start({ agent: 'support', principal: { id: 'ada' }, id: 'rotated' });
    await chat.send('Hello');
    if (payloadKeys === OLD) {
      const keyless = await run('');
      await eventually(async () =>
        (await bytesOf(temporal.server.temporal.workflow.getHandle(chat.workflowId))).includes(
          'Set HOLDLINE_PAYLOAD_KEYS',
        ),
      );
      await keyless.stop();
    }
    const worker = await run(payloadKeys);
    turns = (await chat.settled()).usage.conversation.rounds;
    await Promise.all([worker.stop(), client.close()]);
  }

  await claude.close();
  expect(turns).toBe(3);
  await expect(connect({ ...settings, payloadKeys: 'one:short' })).rejects.toThrow(
    /Key 1 of HOLDLINE_PAYLOAD_KEYS must be/,
  );
});

test("erase removes a principal's conversations from the store and every run from Temporal, and nothing comes back", async () => {
  const settings = await shell.pointAt(temporal.server);
  const t = await temporal.start(
    { tools: [refundTool()] },
    [reply('One.'), reply('Two.'), reply(toolUse('refund', { order: '1' }))],
    {
      worker: { ...settings, historyLimit: 20 },
    },
  );
  const alan = await t.client.start({ agent: 'support', principal: { id: 'alan' } });
  const runs = new Set();
  for (const text of ['First', 'Second', 'Refund']) {
    runs.add((await workflowOf(t).describe()).runId);
    await t.say(text);
  }
  expect(JSON.parse((await shell.run(['export', t.chat.id])).stdout).transcript).toHaveLength(6);
  expect((await shell.run(['erase'])).code).toBe(1);

  expect((await shell.run(['erase', '--principal', 'ada'])).stdout).toBe(`Erased ${t.chat.id}\n`);

  await expect(t.chat.send('Hello?')).rejects.toThrow(/no conversation/);
  await expect(t.client.start({ agent: 'support', principal: { id: 'ada' }, id: t.chat.id })).rejects.toThrow(
    /was erased/,
  );
  expect([await t.client.approvals(), await t.client.conversations()]).toMatchObject([[], [{ id: alan.id }]]);
  expect(runs.size).toBeGreaterThan(1);
  for (const runId of [...runs, undefined]) {
    const handle = temporal.server.temporal.workflow.getHandle(t.chat.workflowId, runId);
    await eventually(() =>
      handle.describe().then(
        () => false,
        ({ name }) => name === 'WorkflowNotFoundError',
      ),
    );
  }
}, 150_000);

test("the client and the worker reach Temporal over mutual TLS, by Temporal's own settings", async () => {
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(shell.folder, name));
  const request =
    'req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE';
  execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', cert], { stdio: 'ignore' });
  const pem = { key: readFileSync(key), cert: readFileSync(cert), ca: readFileSync(cert) };
  const [host, port] = temporal.server.address.split(':');
  const gateway = createServer({ ...pem, requestCert: true, ALPNProtocols: ['h2'] }, (socket) =>
    pipeline(socket, connectSocket(Number(port), host), socket, () => {}),
  );
  await once(gateway.listen(0, '127.0.0.1').unref(), 'listening');
  await shell.pointAt({ address: `127.0.0.1:${gateway.address().port}` });
  Object.assign(shell.env, {
    TEMPORAL_TLS_CLIENT_CERT_PATH: cert,
    TEMPORAL_TLS_CLIENT_KEY_PATH: key,
    TEMPORAL_TLS_SERVER_CA_CERT_PATH: cert,
    TEMPORAL_TLS_SERVER_NAME: 'localhost',
  });

  await shell.start(['worker', join(__dirname, '../../../dist/examples/bookstore/agent.js')], /Worker ready/);

  expect((await shell.run(['chat', 'Where is order 1042?'])).stdout).toContain('is shipped');
  gateway.close();
});
