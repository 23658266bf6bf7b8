import { sql, type Kysely } from 'kysely';

export async function addTraces(db: Kysely<unknown>): Promise<void> {
  await sql`alter table holdline_conversations add column trace text`.execute(db);
  await sql`create table holdline_spans (
    conversation_id text not null references holdline_conversations (id) on delete cascade,
    key text not null,
    position integer,
    traceparent text not null,
    primary key (conversation_id, key)
  )`.execute(db);
}
