import type { Kysely, Migration } from 'kysely';

/**
 * Migrations that only add what older releases can ignore: nullable columns, tables and indexes. They are recorded
 * apart from the others, so that those releases still open the store. A released one is never edited: add another.
 */
export const additions: Record<string, Migration> = {
  '0001_guarantees': { up: addForGuarantees },
};

async function addForGuarantees({ schema }: Kysely<unknown>): Promise<void> {
  for (const column of ['attempts', 'directive', 'overruled_at']) {
    await schema.alterTable('holdline_calls').addColumn(column, 'text').execute();
  }
}
