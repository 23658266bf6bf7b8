import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import Database from 'better-sqlite3';
import { CompiledQuery, Kysely, SqliteAdapter, SqliteDialect, SqliteDriver, type DatabaseConnection } from 'kysely';
import type { Backend } from './backend';
import type { Tables } from './schema';

const POLL_MS = 15;

/** Takes the write lock at once. A transaction that asks for it later fails instead of waiting for another process. */
class ImmediateDriver extends SqliteDriver {
  override async beginTransaction(connection: DatabaseConnection): Promise<void> {
    await connection.executeQuery(CompiledQuery.raw('begin immediate'));
  }
}

/** Has Kysely migrate inside a transaction, so that a crash or a second process cannot leave half a schema. */
class TransactionalAdapter extends SqliteAdapter {
  override get supportsTransactionalDdl(): boolean {
    return true;
  }
}

export function openSqlite(path: string): Backend {
  mkdirSync(dirname(path), { recursive: true });
  const database = new Database(path, { timeout: 10_000 });
  database.pragma('journal_mode = WAL');
  // The ledger's "started" must outlive a power cut.
  database.pragma('synchronous = FULL');

  // Erased text must not stay behind in free pages.
database.pragma('secure_delete = ON');

const dialect = new SqliteDialect({ database });
  dialect.createDriver = () => new ImmediateDriver({ database });
  dialect.createAdapter = () => new TransactionalAdapter();
  const db = new Kysely<Tables>({ dialect });

  return {
    db,
lock: (transaction, id) => transaction.selectFrom('holdline_conversations').selectAll().where('id', '=', id).executeTakeFirst(),
close: () => db.destroy(),
 watch(onChange) {
      const dataVersion = database.prepare('pragma data_version').pluck();
      let seen = dataVersion.get();
      const timer = setInterval(() => {
        const current = dataVersion.get();
        if (current !== seen) onChange();
        seen = current;
      }, POLL_MS);
      return () => clearInterval(timer);
    },
  };
}
