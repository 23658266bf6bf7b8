import type { Backend } from './backend';
import { UnknownConversationError } from './errors';
import { openBackend, type OpenOptions } from './open-backend';
import { retryUntilStoreAnswers } from './retry';
import type { ConversationRow, Db, Locked, Scope } from './schema';

/** The database, with the two things that every part of it relies on: a lock for writing and a way to wait. */
export class Store {
  readonly db: Db;
  readonly #backend: Backend;
  readonly #watchers = new Map<string, Set<() => void>>();
  #isClosed = false;
  #stopWatching: (() => void) | undefined;

  private constructor(backend: Backend) {
    this.#backend = backend;
    this.db = backend.db;
  }

  static async open(url: string, options?: OpenOptions): Promise<Store> {
    return new Store(await openBackend(url, options));
  }

  get isClosed(): boolean {
    return this.#isClosed;
  }

  scope(id: string): Scope {
    return { db: this.db, id };
  }

  /** Runs `work` while holding the conversation's row. Every write goes through here, so none outlives an erasure. */
  async write<T>(id: string, work: (locked: Locked) => Promise<T>): Promise<T> {
    const result = await this.db.transaction().execute(async (db) => {
      const before = await this.#backend.lock(db, id);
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

  /** Calls `look` now, after each change to the conversation and `everyMs`, until it finds something or `signal` aborts. */
  async waitFor<T>(
    id: string,
    look: () => Promise<T | undefined>,
    signal?: AbortSignal,
    everyMs?: number,
  ): Promise<T | undefined> {
    let wake = (): void => undefined;
    const watcher = () => wake();
    const isOver = () => this.#isClosed || signal?.aborted;
    const watchers = this.#watchers.get(id) ?? new Set();
    this.#watchers.set(id, watchers.add(watcher));
    signal?.addEventListener('abort', watcher);
    const timer = everyMs ? setInterval(watcher, everyMs) : undefined;
    try {
      while (!isOver()) {
        this.#stopWatching ??= this.#backend.watch((changed) => this.#announce(changed));
        const woken = new Promise<void>((resolve) => (wake = resolve));
        const found = await retryUntilStoreAnswers(async () => (isOver() ? undefined : look()));
        if (found !== undefined) return found;
        await woken;
      }
      return undefined;
    } finally {
      clearInterval(timer);
      signal?.removeEventListener('abort', watcher);
      watchers.delete(watcher);
      if (watchers.size === 0) this.#watchers.delete(id);
      if (this.#watchers.size === 0) this.#unwatch();
    }
  }

  async close(): Promise<void> {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.#unwatch();
    this.#announce();
    await this.#backend.close();
  }

  #announce(id?: string): void {
    const concerned = id === undefined ? this.#watchers.values() : [this.#watchers.get(id) ?? []];
    for (const watchers of concerned) for (const watcher of watchers) watcher();
  }

  #unwatch(): void {
    this.#stopWatching?.();
    this.#stopWatching = undefined;
  }
}
