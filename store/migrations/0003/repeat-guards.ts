import type { Kysely } from 'kysely';

/** What tells whether a write may run again, and whether a signal is a retry. */
export async function addRepeatGuards({ schema }: Kysely<unknown>): Promise<void> {
  await schema.alterTable('holdline_calls').addColumn('effect', 'text').execute();
  await schema
    .createTable('holdline_signal_ids')
    .addColumn('conversation_id', 'text', (column) =>
      column.notNull().references('holdline_conversations.id').onDelete('cascade'),
    )
    .addColumn('signal', 'text', (column) => column.notNull())
    .addColumn('id', 'text', (column) => column.notNull())
    .addColumn('digest', 'text', (column) => column.notNull())
    .addPrimaryKeyConstraint('holdline_signal_ids_pk', ['conversation_id', 'signal', 'id'])
    .execute();
}
