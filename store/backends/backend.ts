import type { ConversationRow, Db, FenceRow } from '../schema';

/** What differs between databases. */
export interface Backend {
  db: Db;
  /** The same database, for migrating: each of its transactions waits for other processes' migrations. */
  migrationDb: Db;
  /** Reads the conversation's row, and keeps other writers from it until the transaction ends. */
  lock: (transaction: Db, id: string) => Promise<ConversationRow | undefined>;
  /** Like `lock`, for many. It passes over the rows that others hold. */
  lockUnlessHeld: (transaction: Db, ids: string[]) => Promise<FenceRow[]>;
  /** Reports other processes' commits to the watched conversations, until the result is called. No id stands for all. */
  watch: (onChange: (conversationId?: string) => void, watchedIds: () => string[]) => () => void;
  close: () => Promise<void>;
}
