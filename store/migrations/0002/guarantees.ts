import { sql, type Kysely } from 'kysely';
import { isPostgres } from '../../dialect';
import { addTrigger } from '../statements';

export async function addGuarantees(db: Kysely<unknown>): Promise<void> {
  await addForGuarantees(db);
  await addForOperations(db);
  await addForJobs(db);
  await addForFiles(db);
  await addForApprovals(db);
}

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

async function addForOperations(db: Kysely<unknown>): Promise<void> {
  const { schema } = db;
  await schema.alterTable('holdline_conversations').addColumn('own_run_id', 'text').execute();
  await schema.alterTable('holdline_erasures').addColumn('own_run_id', 'text').execute();
  await schema.alterTable('holdline_erasures').addColumn('created_at', 'text').execute();
  await addTombstoneTrigger(db);

  await schema
    .createTable('holdline_agent_leases')
    .addColumn('agent', 'text', (column) => column.notNull())
    .addColumn('worker_id', 'text', (column) => column.notNull())
    .addColumn('task_queue', 'text', (column) => column.notNull())
    .addColumn('ends_at', 'text', (column) => column.notNull())
    .addPrimaryKeyConstraint('holdline_agent_leases_pk', ['agent', 'worker_id'])
    .execute();

  await schema.alterTable('holdline_pending').addColumn('expires_at', 'text').execute();
  await schema
    .createIndex('holdline_pending_by_expiry')
    .on('holdline_pending')
    .columns(['kind', 'expires_at'])
    .execute();
  // Over the status itself, so that it also follows what the workers of release 0.1.0 write.
  await schema
    .createIndex('holdline_conversations_working')
    .on('holdline_conversations')
    .column('id')
    .where(sql<boolean>`status like '%"state":"working"%'`)
    .execute();
}

async function addForJobs({ schema }: Kysely<unknown>): Promise<void> {
  for (const column of ['job', 'completion_id', 'ending']) {
    await schema.alterTable('holdline_calls').addColumn(column, 'text').execute();
  }
  await schema.alterTable('holdline_conversations').addColumn('due_at', 'text').execute();
  await schema
    .createIndex('holdline_conversations_due')
    .on('holdline_conversations')
    .column('due_at')
    .where(sql<boolean>`due_at is not null`)
    .execute();
}

async function addForFiles(db: Kysely<unknown>): Promise<void> {
  const { schema } = db;
  await schema.alterTable('holdline_agent_leases').addColumn('takes_files', 'integer').execute();
  await schema
    .createTable('holdline_files')
    // The cascade also serves the erasures of release 0.1.0.
    .addColumn('conversation_id', 'text', (column) =>
      column.notNull().references('holdline_conversations.id').onDelete('cascade'),
    )
    .addColumn('id', 'text', (column) => column.notNull())
    .addColumn('message_id', 'text', (column) => column.notNull())
    .addColumn('media_type', 'text', (column) => column.notNull())
    .addColumn('size', 'integer', (column) => column.notNull())
    .addColumn('pages', 'integer', (column) => column.notNull())
    .addColumn('data', isPostgres(db) ? 'bytea' : 'blob', (column) => column.notNull())
    .addPrimaryKeyConstraint('holdline_files_pk', ['conversation_id', 'id'])
    .execute();
}

async function addForApprovals({ schema }: Kysely<unknown>): Promise<void> {
  for (const column of ['customer_summary', 'reason']) {
    await schema.alterTable('holdline_calls').addColumn(column, 'text').execute();
  }
  await schema.alterTable('holdline_conversations').addColumn('corrections', 'text').execute();
}

/** Copies what a tombstone keeps of its conversation. */
function addTombstoneTrigger(db: Kysely<unknown>): Promise<void> {
  return addTrigger(db, 'holdline_fill_tombstone', {
    after: 'delete on holdline_conversations',
    run: `
      update holdline_erasures
      set own_run_id = coalesce(old.own_run_id, old.run_id), created_at = old.created_at
      where id = old.id`,
  });
}
