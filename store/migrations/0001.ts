import { sql, type Kysely } from 'kysely';

// JSON is kept as text, because JSONB reorders keys and refuses \u0000. Times are ISO 8601 text.
export async function createConversationTables({ schema }: Kysely<unknown>): Promise<void> {
  await schema
    .createTable('holdline_agents')
    .addColumn('name', 'text', (column) => column.primaryKey())
    .execute();

  await schema
    .createTable('holdline_conversations')
    .addColumn('id', 'text', (column) => column.primaryKey())
    .addColumn('agent', 'text', (column) => column.notNull())
    .addColumn('principal_id', 'text', (column) => column.notNull())
    .addColumn('principal', 'text', (column) => column.notNull())
    .addColumn('created_at', 'text', (column) => column.notNull())
    .addColumn('last_offset', 'integer', (column) => column.notNull())
    .addColumn('usage', 'text')
    .addColumn('run_id', 'text')
    .addColumn('revision', 'integer', (column) => column.notNull())
    .addColumn('asking_step', 'integer')
    .addColumn('asking_attempt', 'integer', (column) => column.notNull())
    .addColumn('streaming_reply', 'text')
    .addColumn('snapshot', 'text')
    .addColumn('status', 'text')
    .addColumn('handoff_since', 'text')
    .addColumn('outbox', 'text')
    .execute();

  await schema
    .createIndex('holdline_conversations_by_principal')
    .on('holdline_conversations')
    .columns(['principal_id', 'created_at'])
    .execute();
  await schema.createIndex('holdline_conversations_by_age').on('holdline_conversations').column('created_at').execute();

  await schema
    .createIndex('holdline_conversations_with_staff')
    .on('holdline_conversations')
    .column('handoff_since')
    .where('handoff_since', 'is not', null)
    .execute();

  const partOfConversation = (table: string, ...key: string[]) =>
    schema
      .createTable(table)
      .addColumn('conversation_id', 'text', (column) =>
        column.notNull().references('holdline_conversations.id').onDelete('cascade'),
      )
      .addPrimaryKeyConstraint(`${table}_pk`, ['conversation_id', ...key] as never[]);

  await partOfConversation('holdline_runs', 'run_id')
    .addColumn('run_id', 'text', (column) => column.notNull())
    .execute();

  await schema
    .createTable('holdline_erasures')
    .addColumn('id', 'text', (column) => column.primaryKey())
    .addColumn('at', 'text', (column) => column.notNull())
    .addColumn('erased_by', 'text', (column) => column.notNull())
    .addColumn('runs', 'text')
    .execute();

  await partOfConversation('holdline_entries', 'id')
    .addColumn('id', 'text', (column) => column.notNull())
    .addColumn('parent_id', 'text')
    .addColumn('root_id', 'text', (column) => column.notNull())
    .addColumn('depth', 'integer', (column) => column.notNull())
    .addColumn('kind', 'text', (column) => column.notNull())
    .addColumn('json', 'text', (column) => column.notNull())
    .execute();

  await partOfConversation('holdline_rounds', 'id')
    .addColumn('id', 'text', (column) => column.notNull())
    .addColumn('report', 'text', (column) => column.notNull())
    .execute();

  await partOfConversation('holdline_calls', 'tool_use_id')
    .addColumn('tool_use_id', 'text', (column) => column.notNull())
    .addColumn('entry_id', 'text', (column) => column.notNull())
    .addColumn('block', 'text', (column) => column.notNull())
    .addColumn('edit', 'text')
    .addColumn('gate_closed', 'text')
    .addColumn('fingerprint', 'text')
    .addColumn('asked_fingerprint', 'text')
    .addColumn('reviewed_at', 'text')
    .addColumn('started_at', 'text')
    .addColumn('settled_at', 'text')
    .addColumn('doubted_at', 'text')
    .addColumn('outcome', 'text')
    .addColumn('content', 'text')
    .execute();
  await schema
    .createIndex('holdline_calls_started_writes')
    .on('holdline_calls')
    .columns(['conversation_id', 'started_at'])
    .where(sql.ref('fingerprint'), 'is not', null)
    .execute();

  await partOfConversation('holdline_events', 'position')
    .addColumn('position', 'integer', (column) => column.notNull())
    .addColumn('key', 'text')
    .addColumn('at', 'text', (column) => column.notNull())
    .addColumn('json', 'text', (column) => column.notNull())
    .execute();
  await schema
    .createIndex('holdline_events_by_key')
    .unique()
    .on('holdline_events')
    .columns(['conversation_id', 'key'])
    .where('key', 'is not', null)
    .execute();

  await partOfConversation('holdline_receipts', 'signal', 'id')
    .addColumn('signal', 'text', (column) => column.notNull())
    .addColumn('id', 'text', (column) => column.notNull())
    .addColumn('position', 'integer', (column) => column.notNull())
    .addColumn('run_id', 'text')
    .addColumn('verdict', 'text')
    .addColumn('problem', 'text')
    .addColumn('payload', 'text')
    .execute();
  await schema
    .createIndex('holdline_receipts_unjudged')
    .on('holdline_receipts')
    .columns(['conversation_id', 'verdict'])
    .where('verdict', 'is', null)
    .execute();

  await partOfConversation('holdline_pending', 'tool_use_id', 'kind')
    .addColumn('tool_use_id', 'text', (column) => column.notNull())
    .addColumn('kind', 'text', (column) => column.notNull())
    .addColumn('waits_for', 'text', (column) => column.notNull())
    .addColumn('since', 'text', (column) => column.notNull())
    .addColumn('json', 'text', (column) => column.notNull())
    .execute();
  await schema
    .createIndex('holdline_pending_by_age')
    .on('holdline_pending')
    .columns(['since', 'conversation_id', 'tool_use_id'])
    .execute();
}
