import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { temporal as proto } from '@temporalio/proto';
import fastify from 'fastify';
import { later } from 'holdline';
import { holdlineApi } from 'holdline/http';
import { reply, toolUse } from 'holdline/testing';
import { Store } from '../../../store/store';
import { logs, ofType, refundTool, useTemporal, workflowOf } from '../../support/harness';
import { DEV_ON_FREE_PORTS, useProcesses } from '../../support/processes';
import { png } from '../../support/sample-files';
import { jwt, SECRET } from '../../support/tokens';

const temporal = useTemporal({ skipTime: false });
const shell = useProcesses();
const CARD = '5555 5555 5555 4444';
const MARK = '[card …4444]';

async function start(redact, fixtures = []) {
  const settings = await shell.pointAt(temporal.server);
  const options = { redact, worker: settings, respond: () => reply('Noted.') };
  const t = await temporal.start({ tools: [refundTool({ run: () => later() })], attachments: true }, fixtures, options);

  /** The names of the places that hold `text`. */
  async function placesWith(text, otherLogs = '') {
    const history = proto.api.history.v1.History.encode(await workflowOf(t).fetchHistory()).finish();
    const places = {
      history: Buffer.from(history).toString(),
      store: await dump(settings.databaseUrl),
      requests: JSON.stringify(t.requests),
      logs: inspect(logs, { depth: null, maxStringLength: null }) + otherLogs,
    };
    return Object.keys(places).filter((name) => places[name].includes(text));
  }
  return Object.assign(t, { placesWith });
}

async function dump(databaseUrl) {
  const store = await Store.open(databaseUrl);
  const rows = [];
  for (const { name } of await store.db.introspection.getTables())
    rows.push(await store.db.selectFrom(name).selectAll().execute());
  await store.close();
  return JSON.stringify(rows);
}

test('with redact: false, a card number is kept and sent as typed', async () => {
  const t = await start(false);

  await t.say(`My card is ${CARD}`);

  expect(await t.placesWith(CARD)).toEqual(['history', 'store', 'requests']);
});

test('by default, a card number from the client, HTTP or the CLI is in no history, row, request or log', async () => {
  const t = await start(undefined, [
    reply(toolUse('refund', { order: '1' }, 'a'), toolUse('refund', { order: '2' }, 'b')),
  ]);
  Object.assign(shell.env, { HOLDLINE_JWT_SECRET: SECRET });
  const server = await shell.start(['serve', '--port', '0'], /Serving at \S+\n/);
  const post = (claims, path, body) =>
    fetch(`${/Serving at (\S+)/.exec(server.output)[1]}/v1/conversations/${t.chat.id}/${path}`, {
      method: 'POST',
      headers: { authorization: `Bearer ${jwt(claims)}`, 'content-type': 'application/json' },
      body: JSON.stringify(body),
    });
  const sam = { sub: 'sam', roles: ['staff'] };

  await t.say(`kit ${CARD}`);
  await post(sam, 'approvals/a', { decision: 'reject', reason: `http reason ${CARD}`, note: `http note ${CARD}` });
  const outputs = [await shell.run(['reject', 'b', '--reason', `cli reason ${CARD}`, '--note', `cli note ${CARD}`])];
  await post({ sub: 'ada' }, 'messages', { text: `http message ${CARD}` });
  await post(sam, 'replies', { text: `http staff ${CARD}` });
  await t.chat.handBack({ by: 'sam', note: `client note ${CARD}` });
  outputs.push(await shell.run(['chat', '--conversation', t.chat.id, `cli message ${CARD}`]));
  await t.settled();

  expect(await t.placesWith('5555 5', server.output + JSON.stringify(outputs))).toEqual([]);
  for (const way of ['kit', 'http reason', 'cli reason', 'http message', 'http staff', 'client note', 'cli message'])
    expect([way, await t.placesWith(`${way} ${MARK}`)]).toEqual([way, ['history', 'store', 'requests']]);
  for (const way of ['http note', 'cli note'])
    expect(await t.placesWith(`${way} ${MARK}`)).toEqual(['history', 'store']);
});

test("so is one in news, or in a job's result or error", async () => {
  const t = await start(undefined, [
    reply(toolUse('refund', { order: '1' }, 'a'), toolUse('refund', { order: '2' }, 'b')),
  ]);
  await t.say('Refund both');

  await t.decide('approve', { toolUseId: 'a' });
  await t.complete({ toolUseId: 'a', result: { paid: [`result ${CARD}`] } });
  await t.decide('approve', { toolUseId: 'b' });
  await t.complete({ toolUseId: 'b', error: `error ${CARD}` });
  await t.inform(`news ${CARD}`);

  expect(await t.placesWith('5555 5')).toEqual([]);
  for (const way of ['result', 'error', 'news'])
    expect([way, await t.placesWith(`${way} ${MARK}`)]).toEqual([way, ['history', 'store', 'requests']]);
});

test("so is one in a file's name", async () => {
  const t = await start(undefined);

  const { events } = await t.say('', { files: [await png(`${CARD}.png`)] });

  const [{ files }] = ofType(events, 'message');
  expect(await t.placesWith('5555 5')).toEqual([]);
  expect(await t.chat.file(files[0].id)).toMatchObject({ name: `${MARK}.png` });
});

test('while a function fails, nothing is sent or logged, and the same id can be sent again', async () => {
  let isDown = true;
  const t = await start(async (text) => (isDown ? Promise.reject(new Error(text)) : text.replace(MARK, 'gone')));
  let log = '';
  const app = fastify({ forceCloseConnections: true, logger: { stream: { write: (line) => (log += line) } } });
  await app.register(holdlineApi, { client: t.client, authenticate: () => ({ id: 'ada' }) });
  const url = await app.listen({ host: '127.0.0.1', port: 0 });
  const send = () =>
    fetch(`${url}/v1/conversations/${t.chat.id}/messages`, {
      method: 'POST',
      headers: { 'idempotency-key': 'once', 'content-type': 'application/json' },
      body: JSON.stringify({ text: `It is ${CARD}` }),
    });

  const refused = await send();
  await expect(t.chat.reply({ by: 'sam', text: `It is ${CARD}` })).rejects.toThrow(/Nothing was sent/);
  await expect(t.chat.send('', { files: [await png()] })).rejects.toThrow(/Nothing was sent/);
  expect((await t.chat.export()).files).toEqual([]);
  expect([refused.status, log]).toEqual([503, expect.stringContaining('RedactionError')]);
  expect(await t.placesWith('It is', log + (await refused.text()))).toEqual([]);

  isDown = false;
  expect((await send()).status).toBe(202);
  expect((await send()).status).toBe(202);
  expect(ofType((await t.settled()).events, 'message')).toMatchObject([{ id: 'once', text: 'It is gone' }]);
  await app.close();
});

test('holdline dev leaves a card number in none of its files', async () => {
  const dev = await shell.start(DEV_ON_FREE_PORTS, /no terminal/);
  const post = (path, body) =>
    fetch(`${/Web console +(\S+)/.exec(dev.output)[1]}/v1/conversations${path}`, {
      method: 'POST',
      headers: { authorization: 'Bearer ada', 'content-type': 'application/json' },
      body: JSON.stringify(body),
    });
  const { id } = await (await post('', { agent: 'bookstore' })).json();

  await post(`/${id}/messages`, { text: `My card is ${CARD}` });
  await shell.run(['chat', '--conversation', id, 'Did you get that?']);
  await dev.end('SIGINT');

  const folder = join(shell.folder, '.holdline');
  const filesWith = (text) => readdirSync(folder).filter((name) => readFileSync(join(folder, name)).includes(text));
  expect(filesWith('5555 5')).toEqual([]);
  expect(filesWith(MARK).join()).toMatch(/holdline\.db.*temporal/);
}, 120_000);

test.each(['dev', 'serve'])('holdline %s starts nothing with an unknown name', async (command) => {
  const { code, stderr } = await shell.run([command], {
    env: { HOLDLINE_REDACT: 'crads', HOLDLINE_JWT_SECRET: SECRET },
  });

  expect([code, stderr]).toEqual([1, expect.stringContaining('HOLDLINE_REDACT names "crads"')]);
  expect(existsSync(join(shell.folder, '.holdline'))).toBe(false);
});
