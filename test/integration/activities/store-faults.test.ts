import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { reply, toolUse } from 'holdline/testing';
import { Progress } from '../../../activities/claude/stream/progress';
import { NO_USAGE } from '../../../contract/budgets';
import { createConversation, readConversation, usageOf } from '../../../store/conversations/conversations';
import { readEvents } from '../../../store/events/event-log';
import { Store } from '../../../store/store';
import { newDatabase, ON_POSTGRES, query } from '../../support/databases';
import { eventually, latch, logs, ofType, orderTool, useTemporal } from '../../support/harness';

const { start } = useTemporal({ skipTime: false });
const folder = mkdtempSync(join(tmpdir(), 'holdline-faults-'));
afterAll(() => rmSync(folder, { recursive: true }));

const billed = (...parts) => ({ ...reply(...parts), usage: { input_tokens: 100, output_tokens: 10 } });
const failedWrites = () => logs.filter(({ message }) => /could not be stored/.test(message)).length;

async function nextFailedWrites(count) {
  const before = failedWrites();
  await eventually(() => failedWrites() >= before + count);
}

/** A database whose inserts can be made to fail, as on a full disk. Updates in place still succeed. */
async function breakableStore() {
  const databaseUrl = await newDatabase(folder);
  async function run(statement) {
    if (ON_POSTGRES) return query(databaseUrl, statement);
    new Database(databaseUrl.replace('sqlite:', '')).exec(statement).close();
  }
  const raise = (code) =>
    `create or replace function refuse() returns trigger language plpgsql
     as $$ begin raise 'could not extend file' using errcode = '${code}'; end $$`;
  return {
    worker: { databaseUrl },
    async fill(table) {
      if (ON_POSTGRES) await run(raise('disk_full'));
      const action = ON_POSTGRES ? 'execute function refuse()' : `begin select raise(abort, 'disk is full'); end`;
      await run(`create trigger refuse before insert on ${table} for each row ${action}`);
    },
    free: (table) => run(`drop trigger refuse ${ON_POSTGRES ? `on ${table}` : ''}`),
  };
}

/** A conversation whose store fills up as Claude begins its first reply. */
async function startFilling(table, first, ...rest) {
  const store = await breakableStore();
  const fills = () => store.fill(table).then(() => first);
  const t = await start({ tools: [orderTool('status')] }, [fills, ...rest], {
    worker: store.worker,
    respond: () => billed('Bought again.'),
  });
  await t.chat.send('Hello');
  return { t, free: () => store.free(table) };
}

test.each(['holdline_entries', 'holdline_events'])(
  'a reply is bought once, and kept until %s takes it',
  async (table) => {
    const { t, free } = await startFilling(
      table,
      billed('Looking.', toolUse('status', { order: '1' })),
      billed('Sent.'),
    );
    await nextFailedWrites(2);

    await free();

    const { reply: told, usage, events } = await t.settled();
    expect([told, t.requests.length, usage.turn.tokens]).toEqual(['Looking.\nSent.', 2, 220]);
    expect(ofType(events, 'text_delta').map(({ text }) => text)).toEqual(['Looking.', 'Sent.']);
  },
);

test('a stream goes on while its text cannot be written, and loses none of it', async () => {
  const held = latch();
  const { t, free } = await startFilling('holdline_events', { ...billed('Hello, Ada.'), hold: held.opened });
  await nextFailedWrites(1);

  await free();
  expect((await t.until(({ type }) => type === 'text_delta')).text).toBe('Hello, Ada.');
  held.open();

  const { reply: told, usage } = await t.settled();
  expect([told, t.requests.length, usage.turn.tokens]).toEqual(['Hello, Ada.', 1, 110]);
});

test('an interrupt ends the wait for the store, and the reply is still counted', async () => {
  const { t, free } = await startFilling('holdline_entries', billed('Hello.'));
  await nextFailedWrites(1);

  await t.chat.interrupt();

  expect((await t.settled()).events.at(-1)).toMatchObject({ reason: 'interrupted' });
  await free();
  expect((await t.say('Hello?')).usage.conversation.tokens).toBe(220);
});

test('a reply with an input nested 50,000 deep is a failed round, bought once', async () => {
  const raw_input = `{"order":${'['.repeat(50_000)}${']'.repeat(50_000)}}`;
  const t = await start({ tools: [orderTool('status')] }, [{ ...billed(toolUse('status')), raw_input }], {
    respond: () => billed('Back.'),
  });

  const step = await t.say('Hello');

  expect([step.reply, t.requests.length]).toEqual([expect.stringMatching(/^Sorry, something went wrong/), 1]);
  expect(step.usage.turn.tokens).toBe(110);
  expect((await t.say('Hello?')).reply).toBe('Back.');
});

test('a commit whose answer was lost is not written twice', async () => {
  const store = await Store.open(await newDatabase(folder));
  await createConversation(store.db, 'case', 'support', { id: 'ada' });
  const progress = new Progress('reply');
  const writeUnconfirmed = () => store.write('case', (locked) => progress.write(locked, true));

  Object.assign(progress, { newText: 'Hello', usage: { ...NO_USAGE, inputTokens: 100 } });
  await writeUnconfirmed();
  progress.usage = { ...progress.usage, outputTokens: 10 };
  await writeUnconfirmed();
  progress.newText += ', Ada';
  await writeUnconfirmed();

  const scope = store.scope('case');
  const [row, events] = [await readConversation(scope), await readEvents(scope, 0, 10)];
  await store.close();
  expect(usageOf(row)).toMatchObject({ inputTokens: 100, outputTokens: 10 });
  expect(events.map(({ text }) => text)).toEqual(['Hello', ', Ada']);
});
