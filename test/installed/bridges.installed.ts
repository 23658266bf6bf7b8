// `.ci/package` runs this against a project that has installed Holdline, and holds `shop/` and the useChat example.
import { randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import fastify from 'fastify';
import { reply, startFakeClaude, toolUse } from 'holdline/testing';
import { Webhook } from 'standardwebhooks';
import { useBrowser } from '../support/browser';
import { click, sees } from '../support/console';
import { startFakeSlack, textOf } from '../support/fake-slack';
import { eventually, useTemporal } from '../support/harness';
import { useProcesses } from '../support/processes';
import { press, signed, SIGNING_SECRET } from '../support/slack-clicks';
import { jwt, SECRET } from '../support/tokens';

const inProject = (path) => join(process.env.PROJECT, path);
const WEBHOOK_SECRET = `whsec_${randomBytes(24).toString('base64')}`;
const SERVING = /Serving at (\S+)\n/;

const open = useBrowser({ acrossSites: true });
const temporal = useTemporal({ skipTime: false });
const holdline = useProcesses(inProject('node_modules/.bin/holdline'));
const receiver = useProcesses(inProject('shop/receiver.mjs'));
let claude, slack, shop;

beforeAll(async () => {
  const fixtures = [reply(toolUse('refund_order', { order: '1042' })), reply('Your money is on its way.')];
  [claude, slack, shop] = await Promise.all([startFakeClaude({ fixtures }), startFakeSlack(), startShop()]);
});
afterAll(() => Promise.all([claude.close(), slack.close(), shop.close()]));

/** The shop's own server: its chat page, its payments, and an endpoint that takes only webhooks that verify. */
async function startShop() {
  const [refunds, webhooks] = [[], []];
  const [script] = buildSync({ entryPoints: [inProject('use-chat/main.tsx')], bundle: true, write: false }).outputFiles;
  const app = fastify({ forceCloseConnections: true });
  app.addContentTypeParser('application/json', { parseAs: 'string' }, async (_, text) => text);
  app.get('/', (_, page) => page.type('text/html').send('<main id="root"></main><script src="main.js"></script>'));
  app.get('/main.js', (_, page) => page.type('text/javascript; charset=utf-8').send(script.text));
  app.post('/refunds', ({ body }) => refunds.push(body));
  app.post('/webhook', ({ body, headers }) => webhooks.push(new Webhook(WEBHOOK_SECRET).verify(body, headers)));
  return { url: await app.listen({ host: '127.0.0.1', port: 0 }), refunds, webhooks, close: () => app.close() };
}

/** The settings of all of the shop's processes. */
async function configure() {
  await holdline.pointAt(temporal.server);
  const SPANS_FILE = join(holdline.folder, 'spans.jsonl');
  writeFileSync(SPANS_FILE, '');
  receiver.env = Object.assign(holdline.env, {
    ANTHROPIC_BASE_URL: claude.url,
    ANTHROPIC_API_KEY: 'dummy',
    HOLDLINE_JWT_SECRET: SECRET,
    NODE_OPTIONS: `--import ${inProject('shop/tracing.mjs')}`,
    SHOP_URL: shop.url,
    SLACK_API_URL: slack.options.apiUrl,
    SLACK_BOT_TOKEN: slack.options.token,
    SLACK_SIGNING_SECRET: SIGNING_SECRET,
    SPANS_FILE,
    WEBHOOK_SECRET,
  });
}

const startWorker = () => holdline.start(['worker', inProject('shop/agent.ts')], /Worker ready/);
const serve = async (shell, args) => SERVING.exec((await shell.start(args, SERVING)).output)[1];
const spans = () => readFileSync(holdline.env.SPANS_FILE, 'utf8').split('\n').slice(0, -1).map(JSON.parse);
const turns = () => spans().filter(({ name }) => name === 'invoke_agent support');
const namesIn = (turn) => spans().flatMap(({ traceId, name }) => (traceId === turn.traceId ? [name] : []));

test('a refund is asked for in useChat, outlasts its worker, is approved in Slack, and is told to all', async () => {
  await configure();
  const [worker, url, clickUrl] = await Promise.all([
    startWorker(),
    serve(holdline, ['serve', '--port', '0', '--origin', shop.url]),
    serve(receiver, []),
  ]);

  const page = await open(`${shop.url}/#${new URLSearchParams({ url, agent: 'support', token: jwt({ sub: 'ada' }) })}`);
  await page.getByLabel('Message').fill('My teapot came in pieces. Refund order 1042');
  await click(page, 'Send');
  await sees(page, 'waiting for our team');
  const card = await eventually(() => slack.cards()[0]);
  expect(textOf(card)).toContain('Refund order 1042');
  await eventually(() => turns().length);

  await worker.end('SIGKILL');
  await startWorker();
  const forged = await fetch(clickUrl, signed(press(card, 'Approve', 'USAM'), { secret: 'another' }));
  expect([forged.status, shop.refunds]).toEqual([401, []]);
  expect(await fetch(clickUrl, signed(press(card, 'Approve', 'USAM')))).toMatchObject({ status: 200 });

  await sees(page, 'Your money is on its way.');
  await eventually(() => textOf(slack.cards()[0]).includes('Approved by sam'));
  expect([shop.refunds, slack.cards().length, slack.problems]).toEqual([['1042'], 1, []]);
  const { data } = await eventually(() => shop.webhooks.find(({ type }) => type === 'reply'));
  expect(data).toMatchObject({ principal: { id: 'ada' }, event: { text: 'Your money is on its way.', last: true } });

  const [asking, paying] = await eventually(() => turns().length === 2 && turns());
  const round = 'chat claude-sonnet-5-6';
  expect(namesIn(asking)).toEqual(expect.arrayContaining(['POST /v1/conversations/:id/messages', round]));
  expect(namesIn(paying)).toEqual(expect.arrayContaining(['execute_tool refund_order', 'pay back', round]));
  expect(paying.links).toMatchObject([{ context: { traceId: asking.traceId } }]);
  const work = spans().filter(
    ({ name, attributes }) => attributes['gen_ai.conversation.id'] && name !== 'holdline start',
  );
  expect(new Set(work.map(({ traceId }) => traceId))).toEqual(new Set([asking.traceId, paying.traceId]));
  expect(asking.traceId).not.toBe(paying.traceId);
  expect(JSON.stringify(spans())).not.toContain('teapot');
}, 180_000);
