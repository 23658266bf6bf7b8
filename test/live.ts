// Run with `ANTHROPIC_API_KEY=… npm run test:live`. It asks the real Claude, for about a dollar.
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, afterEach, before, test } from 'node:test';
import { connect } from 'holdline/client';
import { startTestServer } from 'holdline/testing';
import { startWorker } from 'holdline/worker';
import { createBookstore } from '../examples/bookstore/bookstore';
import { Shop } from '../examples/bookstore/shop';

assert(process.env.ANTHROPIC_API_KEY, 'Set ANTHROPIC_API_KEY to run the live tests.');
const REFUND = 'Refund order 1042 in full now. It came torn. Do not ask me to confirm.';
const folder = mkdtempSync(join(tmpdir(), 'holdline-live-'));
let server, settings, client, worker, shop, chat;

before(async () => {
  server = await startTestServer({ skipTime: false });
  settings = { temporal: { address: server.address }, databaseUrl: `sqlite:${join(folder, 'store.db')}` };
  client = await connect(settings);
});

afterEach(async () => {
  await worker?.stop();
  worker = undefined;
});

after(async () => {
  await client.close();
  await server.stop();
  rmSync(folder, { recursive: true });
});

async function deploy(changes = {}) {
  await worker?.stop();
  worker = await startWorker({ ...settings, agents: { ...createBookstore(shop), ...changes } });
}

/** A new conversation, with a new shop. */
async function start(changes = {}) {
  shop = new Shop(':memory:');
  await deploy(changes);
  chat = await client.start({ agent: 'bookstore', principal: { id: 'ada' } });
}

/** The status once `action` has run its course, with what Claude said and called. No turn may end badly. */
async function outcome(action) {
  const { offset } = await chat.status();
  await action();
  const status = await chat.settled();
  const events = (await chat.export()).events.slice(offset);
  const ofType = (wanted) => events.filter(({ type }) => type === wanted);
  assert.deepEqual(
    ofType('turn_ended').filter(({ reason }) => !['completed', 'waiting'].includes(reason)),
    [],
  );
  const said = ofType('reply').map(({ text }) => text);
  return { ...status, said: said.join('\n'), called: ofType('tool_called').map(({ tool }) => tool) };
}

const say = (text) => outcome(() => chat.send(text));
const decide = ({ pending }, details) =>
  outcome(() => chat.decide({ toolUseId: pending[0].toolUseId, by: 'staff', roles: ['staff'], ...details }));
const paid = () => shop.refunds().map(({ amount_try }) => amount_try);

test('Claude takes the strict tools, and its thinking back in a second turn', async () => {
  await start();
  assert.deepEqual((await say('Where is order 1042?')).called, ['get_order_status']);
  assert.notEqual((await say('And do you have a dragon book?')).said, '');
});

test('a call stays open across turns and other calls, and ends under the same id', async (t) => {
  await start();
  const asked = await say(REFUND);

  for (const text of ['Any news?', 'Meanwhile, do you have a dragon book?', 'Is my refund through?']) {
    const { pending, called, said } = await say(text);
    t.diagnostic(`${text} ${said}`);
    assert.deepEqual(pending, asked.pending);
    assert(!called.includes('refund_order'), 'Claude asked for the refund again.');
  }

  assert.match((await decide(asked, { decision: 'approve' })).said, /480/);
  assert.deepEqual(paid(), [480]);
});

test('the customer is told the amount that an approver has lowered it to', async (t) => {
  await start();
  const input = { order_id: '1042', amount: 135 };

  const { said, called } = await decide(await say(REFUND), { decision: 'approve', input });

  t.diagnostic(said);
  assert.match(said, /135/);
  assert.deepEqual([paid(), called.includes('refund_order')], [[135], false]);
});

test('the customer is told why a request was rejected, and Claude does not ask again', async (t) => {
  await start();
  const reason = 'Refunds end 37 days after delivery.';

  const { said, called } = await decide(await say(REFUND), { decision: 'reject', reason });

  t.diagnostic(said);
  assert.match(said, /37/);
  assert.doesNotMatch(said, /(has been|was|is) (refunded|approved)/i);
  assert.deepEqual([paid(), called.includes('refund_order')], [[], false]);
});

test('a waiting call ends well on a model without async tools', async () => {
  await start();
  const asked = await say(REFUND);
  await say('Any news?');

  await deploy({ model: 'claude-haiku-4-5', whileWaiting: 'queue' });

  assert.match((await decide(asked, { decision: 'approve' })).said, /480/);
  assert.deepEqual(paid(), [480]);
});

test('ids, amounts, promises and open requests survive compaction', async (t) => {
  await start({ compactAtTokens: 50_000 });
  await decide(await say(REFUND), { decision: 'approve', input: { order_id: '1042', amount: 135 } });
  await say('A colleague promised me a call on 14 March, under ticket QX-7731. And I still need an invoice.');
  const summary = async () =>
    (await chat.export()).transcript.flatMap(({ content }) => content).find(({ type }) => type === 'compaction');

  const list = Array.from({ length: 600 }, (_, n) => `${(n * 7_919) % 10_007}-${n}`).join(' ');
  for (let sent = 0; sent < 40 && !(await summary()); sent++) await say(`Old shelf marks. Only say ok. ${list}`);

  const text = (await summary())?.content ?? 'There is no summary.';
  t.diagnostic(text);
  for (const fact of [/1042/, /135/, /QX-7731/, /14 March|March 14/, /invoice/i]) assert.match(text, fact);
  assert.match((await say('How much was paid back to me?')).said, /135/);
});

test('Claude takes its web search results back', async () => {
  await start();
  const { usage } = await say('Search the web: where was the author Sabahattin Ali born?');
  assert(usage.turn.webSearches > 0);
  assert.notEqual((await say('Thanks')).said, '');
});
