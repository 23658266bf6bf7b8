import type { Kysely, Migration } from 'kysely';
import { isPostgres } from '../dialect';
import { runAll } from './add-trigger';
import { addCaseTriggers } from './case-triggers';
import { addCases } from './cases';
import { addGuarantees } from './guarantees';
import { addNotifications } from './notifications';
import { addSessions } from './sessions';
import { addSlackCards } from './slack-cards';
import { addTallies } from './tallies';
import { addTenants } from './tenants';
import { addTraces } from './traces';

/** Any other order could deadlock with a process that is running. */
const LOCKS = [
  // Every writer begins with this table. Readers go on, while the writes under way end.
  'lock table holdline_conversations in exclusive mode',
  // As readers take them, to list what waits.
  'lock table holdline_pending, holdline_conversations, holdline_calls',
];

const PARTS = [
  addGuarantees,
  addTenants,
  addCases,
  addCaseTriggers,
  addSessions,
  addTraces,
  addNotifications,
  addSlackCards,
  addTallies,
];

/**
 * Migrations that only add what older releases can ignore: nullable columns, tables, indexes and triggers. They are
 * recorded apart from the others, so that those releases still open the store. A released one is never edited: add another.
 */
export const additions: Record<string, Migration> = {
  '0001_version_0_2': {
    async up(db: Kysely<unknown>) {
      if (isPostgres(db)) await runAll(db, LOCKS);
      for (const add of PARTS) await add(db);
    },
  },
};
