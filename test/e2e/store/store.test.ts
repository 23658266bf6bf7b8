import { join } from 'node:path';
import Database from 'better-sqlite3';
import { sql } from 'kysely';
import { UnknownConversationError } from 'holdline/client';
import { reply, toolUse } from 'holdline/testing';
import { createConversation } from '../../../store/conversations/conversations';
import { appendEvent, readEvents } from '../../../store/events/event-log';
import { Store } from '../../../store/store';
import { freePort } from '../../../worker/ports';
import { newDatabase, query } from '../../support/databases';
import { refundTool, useTemporal } from '../../support/harness';
import { useProcesses } from '../../support/processes';

const { start } = useTemporal();
const shell = useProcesses();
const withPostgres = process.env.TEST_POSTGRES ? describe : describe.skip;
const withPgBouncer = process.env.TEST_PGBOUNCER ? describe : describe.skip;
const opened = [];
afterEach(() => Promise.all(opened.splice(0).map((store) => store.close())));

async function open(url) {
  const store = await Store.open(url);
  opened.push(store);
  await createConversation(store.db, 'c', 'support', { id: 'ada' });
  return store;
}
const say = (store, id) => store.write('c', (locked) => appendEvent(locked, { type: 'message', id, text: '\0' }));
const eventAfter = (store, offset) =>
  store.waitFor('c', async () => (await readEvents(store.scope('c'), offset, 1))[0]);

function anyStore(kind) {
  test('processes that meet an empty database together all get a schema', async () => {
    const env = { HOLDLINE_DATABASE_URL: await newDatabase(shell.folder, kind) };

    const results = await Promise.all([1, 2, 3, 4].map(() => shell.run(['approvals'], { env })));

    expect(results).toEqual(Array(4).fill({ code: 0, stdout: 'Nothing is waiting.\n', stderr: '' }));
  });

  test('a store that is newer than the code is refused', async () => {
    const url = await newDatabase(shell.folder, kind);
    await sql`insert into holdline_migrations values ('9999_future', '2030-01-01')`.execute((await open(url)).db);

    await expect(Store.open(url)).rejects.toThrow(/a newer Holdline has migrated it to 9999_future/);
  });

  test('concurrent writers leave offsets without gaps or repeats, and wake a reader on another connection', async () => {
    const url = await newDatabase(shell.folder, kind);
    const [writer, reader] = [await open(url), await open(url)];
    const last = eventAfter(reader, 19);

    await Promise.all(Array.from({ length: 40 }, (_, index) => say(writer, `${index % 20}`)));

    expect(await last).toMatchObject({ offset: 20, text: '\0' });
    expect(await readEvents(reader.scope('c'), 0, 100)).toHaveLength(20);
  });

  test('an id with a NUL in it names nothing', async () => {
    const { client } = await start({}, [], { worker: { databaseUrl: await newDatabase(shell.folder, kind) } });

    await expect(client.conversation('\0').status()).rejects.toThrow(UnknownConversationError);
    await expect(client.erase({ conversationId: '\0', by: 'sam' })).rejects.toThrow(UnknownConversationError);
    expect(await client.conversations({ agent: '\0', principalId: '\0', after: '\0' })).toEqual([]);
    expect(await client.approvals({ conversationId: '\0', toolUseId: '\0' })).toEqual([]);
  });

  test('a conversation with an edited approval runs, is paged and is exported', async () => {
    const fixtures = [reply(toolUse('refund', { order: '\0' })), reply('Not yet.'), reply('Done.')];
    const t = await start({ tools: [refundTool()] }, fixtures, {
      worker: { databaseUrl: await newDatabase(shell.folder, kind) },
    });
    const [{ cursor }] = (await t.say('Refund \0')).pending;
    await t.say('Any news?');
    expect(await t.client.approvals({ after: cursor })).toEqual([]);
    expect(await t.client.conversations({ after: t.chat.id })).toEqual([]);

    await t.decide('approve', { input: { order: '7' } });

    const { transcript, calls } = await t.chat.export();
    expect(transcript).toHaveLength(6);
    expect(calls).toMatchObject([
      { input: { order: '\0' }, edit: { order: '7' }, outcome: 'done', result: 'refund 7' },
    ]);
  });
}

describe('SQLite', () => {
  anyStore('sqlite');

  test('a new file that another process is setting up is waited for', async () => {
    const path = join(shell.folder, 'contended.db');
    const other = new Database(path);
    other.exec('begin immediate');

    const opening = open(`sqlite:${path}`);
    other.exec('commit').close();

    expect(await readEvents((await opening).scope('c'), 0, 1)).toEqual([]);
  });
});

withPostgres('PostgreSQL', () => {
  anyStore('postgres');

  test('a reader whose connections are cut misses nothing that was written meanwhile', async () => {
    const url = await newDatabase(shell.folder, 'postgres');
    const reader = await open(url);
    await say(reader, 'first');
    await eventAfter(reader, 0);
    const next = eventAfter(reader, 1);

    await query(
      url,
      'select pg_terminate_backend(pid) from pg_stat_activity where datname = current_database() and pid <> pg_backend_pid()',
    );
    await say(await open(url), 'second');

    expect(await next).toMatchObject({ id: 'second', offset: 2 });
  });
});

withPgBouncer('PostgreSQL behind PgBouncer in transaction mode', () => anyStore('pgbouncer'));

test.each([
  ['mysql://db', /must look like sqlite:PATH or postgres/],
  [
    'postgres://user:hunter2@127.0.0.1:PORT/db',
    /^The store at HOLDLINE_DATABASE_URL cannot be opened: connect ECONNREFUSED [\d.:]+\.$/,
  ],
])('%s is refused in a sentence, without its password', async (url, message) => {
  await expect(Store.open(url.replace('PORT', `${await freePort()}`))).rejects.toThrow(message);
});
