// Run with `ANTHROPIC_API_KEY=… npm run test:live`. It asks the real Claude, for a few cents.
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { connect } from 'holdline/client';
import { startTestServer } from 'holdline/testing';
import { startWorker } from 'holdline/worker';
import { createBookstore } from '../examples/bookstore/bookstore';
import { Shop } from '../examples/bookstore/shop';

assert(process.env.ANTHROPIC_API_KEY, 'Set ANTHROPIC_API_KEY to run the live tests.');
const folder = mkdtempSync(join(tmpdir(), 'holdline-live-'));
const shop = new Shop(':memory:');
let server, worker, client;

before(async () => {
  server = await startTestServer({ skipTime: false });
  const settings = { temporal: { address: server.address }, databaseUrl: `sqlite:${join(folder, 'store.db')}` };
  worker = await startWorker({ ...settings, agents: createBookstore(shop) });
  client = await connect(settings);
});

after(async () => {
  await Promise.all([client.close(), worker.stop()]);
  await server.stop();
  rmSync(folder, { recursive: true });
});

const start = () => client.start({ agent: 'bookstore', principal: { id: 'ada' } });

/** The status once `action` has run its course, with the events that it led to. No turn may end badly. */
async function outcome(chat, action) {
  const { offset } = await chat.status();
  await action();
  const status = await chat.settled();
  const events = (await chat.export()).events.slice(offset);
  assert.deepEqual(
    events.filter(({ type, reason }) => type === 'turn_ended' && !['completed', 'waiting'].includes(reason)),
    [],
  );
  return { ...status, has: (type) => events.some((event) => event.type === type) };
}

test('Claude takes the strict tools, and its thinking back in a second turn', async () => {
  const chat = await start();
  assert((await outcome(chat, () => chat.send('Where is order 1042?'))).has('tool_called'));
  assert((await outcome(chat, () => chat.send('And do you have a dragon book?'))).has('reply'));
});

test('Claude takes a running result, and the final one under the same id', async () => {
  const chat = await start();
  const { pending } = await outcome(chat, () =>
    chat.send('Refund order 1042 in full now. It came torn. Do not ask me to confirm.'),
  );
  assert.equal((await outcome(chat, () => chat.send('Any news?'))).state, 'awaiting_approval');

  assert(
    (await outcome(chat, () => chat.decide({ toolUseId: pending[0].toolUseId, decision: 'approve', by: 'staff' }))).has(
      'reply',
    ),
  );
  assert.equal(shop.refunds().length, 1);
});

test('Claude takes its web search results back', async () => {
  const chat = await start();
  const { usage } = await outcome(chat, () => chat.send('Search the web: where was the author Sabahattin Ali born?'));
  assert(usage.turn.webSearches > 0);
  assert((await outcome(chat, () => chat.send('Thanks'))).has('reply'));
});
