import { sql } from 'kysely';
import { createConversation } from '../../../store/conversations/conversations';
import { migrations } from '../../../store/migrations/all';
import { Store } from '../../../store/store';
import { freePort } from '../../../worker/ports';
import { query } from '../../support/databases';
import { openAsFirstRelease } from '../../support/deployments';
import { startPostgres } from '../../support/postgres.mjs';

const withPostgres = process.env.TEST_POSTGRES ? describe : describe.skip;

// A server of its own, since roles belong to all of a server's databases.
withPostgres('in a database that grants new objects to anon and authenticated, as Supabase does', () => {
  let server;
  let count = 0;

  beforeAll(async () => {
    server = startPostgres(await freePort());
    await query(server.url, 'create user anon; create user authenticated; create user owner');
    await query(server.url, 'create user reader; create user writer');
  });
  afterAll(() => server?.stop());
  afterEach(() => delete migrations['9999_later']);

  /** Gives the new database's URL for each role. */
  async function newProject() {
    const name = `project_${++count}`;
    const as = (role) => `postgres://${role}@${new URL(server.url).host}/${name}`;
    await query(server.url, `create database ${name} owner owner`);
    for (const kind of ['tables', 'sequences', 'functions']) {
      await query(as('owner'), `alter default privileges in schema public grant all on ${kind} to anon, authenticated`);
    }
    await query(as('owner'), 'alter default privileges in schema public grant select on tables to reader');
    await query(as('owner'), 'create table products (id text)');
    return as;
  }

  async function use(url, work = async () => undefined, options = undefined) {
    const store = await Store.open(url, options);
    return work(store).finally(() => store.close());
  }

  /** The names of all that either role may use in any way, whatever they begin with. */
  async function exposed(url) {
    const rows = await query(
      url,
      `with api(role) as (values ('anon'), ('authenticated'))
      select relname::text as name from pg_class, api where relnamespace = 'public'::regnamespace and case relkind
        when 'S' then has_sequence_privilege(role, oid, 'usage, select, update')
        else has_table_privilege(role, oid, 'select, insert, update, delete, truncate, references, trigger') end
      union select proname from pg_proc, api
      where pronamespace = 'public'::regnamespace and has_function_privilege(role, oid, 'execute')`,
    );
    return rows.map(({ name }) => name);
  }

  test("they get nothing of a new store, and keep the project's own tables", async () => {
    const as = await newProject();

    await Promise.all([use(as('owner')), use(as('owner'))]);

    expect(await exposed(as('owner'))).toEqual(['products']);
    await expect(query(as('anon'), 'select from holdline_events')).rejects.toThrow('permission denied');
  });

  test('they lose what they had of an older store', async () => {
    const as = await newProject();
    await (await openAsFirstRelease(as('owner'))).close();
    expect(await exposed(as('owner'))).toEqual(expect.arrayContaining(['holdline_events', 'holdline_migrations']));

    await use(as('owner'));

    expect(await exposed(as('owner'))).toEqual(['products']);
  });

  test('they get nothing that a later migration adds', async () => {
    const as = await newProject();
    await use(as('owner'));
    const later = sql`create table holdline_later (id serial); create view holdline_view as select from holdline_events`;
    migrations['9999_later'] = { up: (db) => later.execute(db) };

    await use(as('owner'));

    expect(await exposed(as('owner'))).toEqual(['products']);
  });

  test('a grant on all tables is taken back at the next start', async () => {
    const as = await newProject();
    await use(as('owner'));
    await query(as('owner'), 'grant all on all tables in schema public to anon, public');

    await use(as('owner'));

    expect(await exposed(as('owner'))).toEqual(['products']);
  });

  test('roles that were granted access on purpose go on reading and writing', async () => {
    const as = await newProject();
    await use(as('owner'));
    await query(as('owner'), 'grant all on all tables in schema public to writer');
    await use(as('owner'));

    await use(as('writer'), ({ db }) => createConversation(db, 'c', 'support', { id: 'ada' }));

    const read = ({ db }) => db.selectFrom('holdline_cases').select('conversation_id').execute();
    expect(await use(as('reader'), read, { readOnly: true })).toEqual([{ conversation_id: 'c' }]);
  });
});
