import { sql, type Kysely, type Migration } from 'kysely';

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
  await schema
    .createIndex('holdline_calls_unsettled_writes')
    .on('holdline_calls')
    .column('conversation_id')
    .where(sql<boolean>`started_at is not null and outcome is null`)
    .execute();
  await schema.alterTable('holdline_conversations').addColumn('last_save', 'text').execute();
}
