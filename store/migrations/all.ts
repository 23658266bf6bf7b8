import type { Migration } from 'kysely';
import { createConversationTables } from './0001';
import { addVersion02 } from './0002';
import { addVersion03 } from './0003';

/** One for each release, applied in the order of their names. A released one is never edited. */
export const migrations: Record<string, Migration> = {
  '0001_conversations': { up: createConversationTables },
  '0002_version_0_2': { up: addVersion02 },
  '0003_version_0_3': { up: addVersion03 },
};
