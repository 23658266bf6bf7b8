import type { Kysely } from 'kysely';
import { runAll } from '../statements';

/** The workflows that were started beside a conversation, so that an erasure finds them without Temporal's index. */
export function addSideWorkflows(db: Kysely<unknown>): Promise<void> {
  return runAll(db, [
    `create table holdline_side_workflows (
      conversation_id text not null references holdline_conversations (id) on delete cascade,
      workflow_id text not null,
      primary key (conversation_id, workflow_id)
    )`,
    'alter table holdline_erasures add column side_workflows text',
  ]);
}
