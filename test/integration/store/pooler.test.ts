import { sql } from 'kysely';
import { Client } from 'pg';
import { createConversation, removeUnstarted } from '../../../store/conversations/conversations';
import { appendEvent } from '../../../store/events/event-log';
import { openPostgres } from '../../../store/backends/postgres';
import { Store } from '../../../store/store';
import { Cleanups } from '../../../worker/cleanups';
import { freePort } from '../../../worker/ports';
import { newDatabase, query } from '../../support/databases';
import { eventually } from '../../support/harness';
import { startPgBouncer } from '../../support/postgres.mjs';

const withPgBouncer = process.env.TEST_PGBOUNCER ? describe : describe.skip;
const cleanups = new Cleanups();
afterEach(async () => {
  vi.restoreAllMocks();
  await cleanups.run();
});

async function open(url, options = undefined) {
  const store = await Store.open(url, options);
  cleanups.add(() => store.close());
  return store;
}

/** A new database, reached directly or through a PgBouncer in that mode. */
async function databaseBy(mode) {
  const url = new URL(await newDatabase(undefined, 'postgres'));
  if (mode === 'direct') return url.href;
  const pooler = await startPgBouncer(await freePort(), url.href, mode);
  cleanups.add(pooler.stop);
  url.port = new URL(pooler.url).port;
  return url.href;
}

const say = (store, conversation, id) =>
  store.write(conversation, (locked) => appendEvent(locked, { type: 'message', id, text: '' }));

/** Gives a function that lists the SQL which this process has sent since. */
function recordSql() {
  const spy = vi.spyOn(Client.prototype, 'query');
  return () => spy.mock.calls.map(([text]) => text);
}

/** Two conversations, and the ids for which another process's readers of them are woken. */
async function watchTwo(url) {
  const writer = await open(url);
  for (const id of ['a', 'b']) await createConversation(writer.db, id, 'support', { id: 'ada' });
  // Readers also look on an interval, which must not be what wakes them.
  vi.spyOn(globalThis, 'setInterval').mockReturnValueOnce(setTimeout(() => undefined));
  const reader = openPostgres(url);
  cleanups.add(reader.close);
  const woken = [];
  const stop = reader.watch(
    (id) => woken.push(id),
    () => ['a', 'b'],
  );
  await eventually(() => woken.length > 0);
  return { writer, woken, stop };
}

withPgBouncer('behind PgBouncer', () => {
  test('in transaction mode, a write, a delta and a removal each wake their own readers and no others', async () => {
    const sent = recordSql();
    const { writer, woken } = await watchTwo(await databaseBy('transaction'));
    const event = { type: 'text_delta', replyId: 'r', text: 'Hi' };
    const changes = [
      ['a', () => say(writer, 'a', 'first')],
      ['b', () => writer.appendDelta({ conversationId: 'b', event, mayWrite: () => true, onWritten() {} })],
      ['a', () => writer.write('a', removeUnstarted)],
    ];

    for (const [id, change] of changes) {
      woken.length = 0;
      await change();
      await eventually(() => woken.length > 0);
      expect(woken).toEqual([id]);
    }
    // It would stay on a connection that the pooler gives to others.
    expect(sent()).not.toContain('listen holdline');
  });

  test.each(['direct', 'session'])('where LISTEN works (%s), a notification wakes readers', async (mode) => {
    const url = await databaseBy(mode);
    const { writer, woken } = await watchTwo(url);
    await eventually(() => woken.includes(undefined));
    const sent = recordSql();

    // It changes no row, so no poll could find it.
    await writer.write('b', async () => void (woken.length = 0));

    await eventually(() => woken.includes('b'));
    // After the commit, since commits that notify go to disk one at a time.
    const statements = [/^begin/, /^(?!.*pg_notify).*for update$/, /^commit; select pg_notify/];
    expect(sent()).toEqual(statements.map((statement) => expect.stringMatching(statement)));

    const odd = String.raw`o'neil\', $1`;
    await createConversation(writer.db, odd, 'support', { id: 'ada' });
    await say(writer, odd, 'first');
    await eventually(() => woken.includes(odd));
  });

  test('processes migrate side by side, and leave no lock or setting on the pooled connections', async () => {
    const url = await databaseBy('transaction');

    const stores = await Promise.all([1, 2, 3, 4, 5, 6].map(() => open(url)));

    const left = sql`
      select current_setting('idle_in_transaction_session_timeout') as timeout, (
        select count(*)::int from pg_locks join pg_database on database = pg_database.oid
        where locktype = 'advisory' and datname = current_database()) as locks`;
    for (const { db } of stores) expect((await left.execute(db)).rows).toEqual([{ timeout: '0', locks: 0 }]);
  });

  test('a migration waits for one of the first release, for longer than any other statement may take', async () => {
    const direct = await newDatabase(undefined, 'postgres');
    const old = new Client(direct);
    await old.connect();
    await old.query('select pg_advisory_lock(3853314791062309107)');

    const opening = open(`${direct.replace(/:\d+/, `:${new URL(process.env.TEST_PGBOUNCER).port}`)}?query_timeout=200`);

    const waiting = `select from pg_stat_activity
      where datname = current_database() and wait_event = 'advisory' and now() - query_start > '500 ms'`;
    await eventually(async () => (await query(direct, waiting)).length);
    await old.end();
    const { db } = await opening;
    await expect(sql`select pg_sleep(1)`.execute(db)).rejects.toThrow('timeout');
  });

  test.each(['direct', 'transaction'])('a frozen writer loses its lock (%s)', async (mode) => {
    const url = await databaseBy(mode);
    const [other, frozen] = [await open(url), await open(`${url}?idle_in_transaction_session_timeout=1000`)];
    await createConversation(other.db, 'c', 'support', { id: 'ada' });
    const timeout = sql`select current_setting('idle_in_transaction_session_timeout') as timeout`;

    const writing = frozen.write('c', async (locked) => {
      await say(other, 'c', 'meanwhile');
      await appendEvent(locked, { type: 'message', id: 'late', text: '' });
    });

    await expect(writing).rejects.toThrow();
    expect((await other.readEvents('c', 0).next()).value).toMatchObject({ id: 'meanwhile' });
    expect((await other.write('c', ({ db }) => timeout.execute(db))).rows).toEqual([{ timeout: '5s' }]);
  });

  test('a store opens for reading only, and leaves the pooled connections able to write', async () => {
    const url = await databaseBy('transaction');
    const writer = await open(url);

    const reader = await open(url, { readOnly: true });

    for (const id of ['a', 'b', 'c', 'd']) await createConversation(writer.db, id, 'support', { id: 'ada' });
    expect(await reader.db.selectFrom('holdline_conversations').select('id').execute()).toHaveLength(4);
  });

  test.each([
    ['statement', '', /statement pooling mode\. .*set pool_mode to transaction or session/],
    ['transaction', '?statement_timeout=1000', /statement_timeout\. .*ALTER ROLE/],
  ])('%s mode%s is refused at the start, with the remedy', async (mode, parameters, message) => {
    await expect(open((await databaseBy(mode)) + parameters)).rejects.toThrow(message);
  });
});
