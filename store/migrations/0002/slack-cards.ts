import { sql, type Kysely } from 'kysely';

/** The cascade also serves the erasures of release 0.1.0. */
export async function addSlackCards(db: Kysely<unknown>): Promise<void> {
  await sql`
    create table holdline_slack_cards (
      conversation_id text not null references holdline_conversations (id) on delete cascade,
      kind text not null,
      subject text not null,
      channel text not null,
      ts text,
      unsure_since text,
      link text not null,
      drawn text,
      is_open integer not null,
      reminded_offset integer not null,
      claimed_by text,
      claimed_until text,
      primary key (conversation_id, kind, subject)
    )`.execute(db);
}
