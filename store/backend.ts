import type { Db } from './schema';

/** What differs between databases. */
export interface Backend {
  db: Db;
  /** Reports commits by other processes, naming the conversation if it can, until the result is called. */
  watch: (onChange: (conversationId?: string) => void) => () => void;
}
