import type { ConversationRow, Db } from './schema';

/** What differs between databases. */
export interface Backend {
  db: Db;
  /** Reads the conversation's row, and keeps other writers from it until the transaction ends. */
  lock: (transaction: Db, id: string) => Promise<ConversationRow | undefined>;
  /** Reports commits by other processes, naming the conversation if it can, until the result is called. */
  watch: (onChange: (conversationId?: string) => void) => () => void;
  close: () => Promise<void>;
}
