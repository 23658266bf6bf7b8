import { sql, type Kysely } from 'kysely';

export async function addSessions(db: Kysely<unknown>): Promise<void> {
  await sql`create table holdline_ended_sessions (id text primary key, expires_at text not null)`.execute(db);
}
