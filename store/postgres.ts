import { Kysely, PostgresDialect, PostgresQueryCompiler, sql } from 'kysely';
import { Client, Pool, type ClientConfig } from 'pg';
import type { Backend } from './backend';
import { FENCE_COLUMNS, type Tables } from './schema';

const CHANNEL = 'holdline';
const RECONNECT_MS = 250;
/** A connection can die without a word, so readers also look this often. */
const LOOK_ANYWAY_MS = 10_000;

const ignore = () => undefined;
/** The notification is sent when the transaction commits. */
const NOTIFY = sql`pg_notify(${CHANNEL}, id)`.as('notified');

/** PostgreSQL fails a query that holds a NUL, as a mistyped id might. Content is JSON, where NUL is escaped. */
class NulFreeCompiler extends PostgresQueryCompiler {
  protected override addParameter(value: unknown): void {
    super.addParameter(typeof value === 'string' ? value.replaceAll('\0', '\ufffd') : value);
  }
}

export function openPostgres(connectionString: string): Backend {
  const config = {
    connectionString,
    application_name: 'holdline',
    keepAlive: true,
    keepAliveInitialDelayMillis: 5_000,
    query_timeout: 60_000,
    connectionTimeoutMillis: 10_000,
  };
  // A frozen worker must not hold a conversation's lock for ever.
  const pool = new Pool({ ...config, idle_in_transaction_session_timeout: 5_000 });
  // A lost connection fails its query. Unheard, it would also end the process.
  pool.on('error', ignore).on('connect', (client) => client.on('error', ignore));
  const dialect = new PostgresDialect({ pool });
  dialect.createQueryCompiler = () => new NulFreeCompiler();
  const db = new Kysely<Tables>({ dialect });
  let onChange: (conversationId?: string) => void = ignore;
  let stopListening: (() => Promise<void>) | undefined;

  return {
    db,
    lock: (transaction, id) =>
      transaction
        .selectFrom('holdline_conversations')
        .selectAll()
        .select(NOTIFY)
        .where('id', '=', id)
        .forUpdate()
        .executeTakeFirst(),
    lockFree: (transaction, ids) =>
      transaction
        .selectFrom('holdline_conversations')
        .select([...FENCE_COLUMNS, NOTIFY])
        .where('id', '=', sql<string>`any(${ids})`)
        .forUpdate()
        .skipLocked()
        .execute(),
    watch(listener) {
      onChange = listener;
      stopListening ??= listen(config, (conversationId) => onChange(conversationId));
      return () => (onChange = ignore);
    },
    async close() {
      await Promise.all([stopListening?.(), db.destroy()]);
    },
  };
}

/** Keeps one connection listening. Each time it is made, every reader looks again, so none misses a commit. */
function listen(config: ClientConfig, onChange: (conversationId?: string) => void): () => Promise<void> {
  let client: Client;
  let retry: NodeJS.Timeout | undefined;
  const interval = setInterval(() => onChange(), LOOK_ANYWAY_MS);

  function connect(): void {
    const current = (client = new Client(config));
    current.on('error', ignore).on('notification', ({ payload }) => onChange(payload));
    current.once('end', () => (retry = setTimeout(connect, RECONNECT_MS)));
    current
      .connect()
      .then(() => current.query(`listen ${CHANNEL}`))
      .then(
        () => onChange(),
        () => current.end(),
      );
  }
  connect();

  return async () => {
    clearInterval(interval);
    clearTimeout(retry);
    await client.removeAllListeners('end').end();
  };
}
