import { Migrator } from 'kysely';
import type { Backend } from './backend';
import { migrations } from './migrations';
import type { ConversationRow, Db, Locked, Scope } from './schema';
import { openSqlite } from './sqlite';

export class UnknownConversationError extends Error {
  override name = 'UnknownConversationError';

  constructor(readonly conversationId: string) {
    super(`There is no conversation ${JSON.stringify(conversationId)} in this store.`);
  }
}

/** The database, with the two things that every part of it relies on: a lock for writing and a way to wait. */
export class Store {
  readonly db: Db;
  readonly #backend: Backend;
  readonly #watchers = new Set<(conversationId?: string) => void>();
  readonly #closing = new AbortController();
  #stopWatching: (() => void) | undefined;

  private constructor(backend: Backend) {
    this.#backend = backend;
    this.db = backend.db;
  }

  /** Opens the database and brings its schema up to date. */
  static async open(url: string): Promise<Store> {
    const path = /^sqlite:(.+)$/.exec(url)?.[1];
    if (!path) throw new Error('HOLDLINE_DATABASE_URL must look like sqlite:PATH.');
    const store = new Store(openSqlite(path));
    const { error } = await new Migrator({
      db: store.db,
      provider: { getMigrations: () => Promise.resolve(migrations) },
      migrationTableName: 'holdline_migrations',
      migrationLockTableName: 'holdline_migrations_lock',
    }).migrateToLatest();
    if (!error) return store;
    await store.close();
    throw error as Error;
  }

  scope(id: string): Scope {
    return { db: this.db, id };
  }

  /** Runs `work` while holding the conversation's row. Every write goes through here. */
  async write<T>(id: string, work: (locked: Locked) => Promise<T>): Promise<T> {
    const result = await this.db.transaction().execute(async (db) => {
      const before = await db.selectFrom('holdline_conversations').selectAll().where('id', '=', id).executeTakeFirst();
      if (!before) throw new UnknownConversationError(id);
      const row = { ...before };
      const value = await work({ db, id, row });
      const changed = Object.entries(row).filter(([column, now]) => now !== before[column as keyof ConversationRow]);
      if (changed.length > 0) {
        await db.updateTable('holdline_conversations').set(Object.fromEntries(changed)).where('id', '=', id).execute();
      }
      return value;
    });
    this.#announce(id);
    return result;
  }

  /** Calls `look` now and after each change to the conversation, until it finds something or `signal` aborts. */
  async waitFor<T>(id: string, look: () => Promise<T | undefined>, signal?: AbortSignal): Promise<T | undefined> {
    let wake = (): void => undefined;
    const watcher = (changed: string = id) => {
      if (changed === id) wake();
    };
    const onAbort = () => wake();
    signal?.addEventListener('abort', onAbort);
    this.#watchers.add(watcher);
    this.#stopWatching ??= this.#backend.watch((changed) => this.#announce(changed));
    try {
      while (!signal?.aborted && !this.#closing.signal.aborted) {
        const woken = new Promise<void>((resolve) => (wake = resolve));
        const found = await look();
        if (found !== undefined) return found;
        await woken;
      }
      return undefined;
    } finally {
      signal?.removeEventListener('abort', onAbort);
      this.#watchers.delete(watcher);
      if (this.#watchers.size === 0) this.#unwatch();
    }
  }

  async close(): Promise<void> {
    this.#closing.abort();
    this.#unwatch();
    this.#announce();
    await this.db.destroy();
  }

  #announce(conversationId?: string): void {
    for (const watcher of this.#watchers) watcher(conversationId);
  }

  #unwatch(): void {
    this.#stopWatching?.();
    this.#stopWatching = undefined;
  }
}
