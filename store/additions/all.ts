import { sql, type Kysely, type Migration } from 'kysely';
import { isPostgres } from '../dialect';
import { addCaseTriggers } from './case-triggers';
import { addCases } from './cases';
import { addGuarantees } from './guarantees';
import { addSessions } from './sessions';
import { addTenants } from './tenants';

/**
 * Migrations that only add what older releases can ignore: nullable columns, tables, indexes and triggers. They are
 * recorded apart from the others, so that those releases still open the store. A released one is never edited: add another.
 */
export const additions: Record<string, Migration> = {
  '0001_guarantees': {
    async up(db: Kysely<unknown>) {
      // Every writer locks this table first. Locking another before it could deadlock with a running worker.
      if (isPostgres(db)) await sql`lock table holdline_conversations`.execute(db);
      for (const add of [addGuarantees, addTenants, addCases, addCaseTriggers, addSessions]) await add(db);
    },
  },
};
