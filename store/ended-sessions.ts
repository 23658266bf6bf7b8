import type { Db } from './schema';

/** A row is needed only until its session would have expired anyway. */
export async function endSession(db: Db, id: string, expiresAt: Date): Promise<void> {
  await db
    .insertInto('holdline_ended_sessions')
    .values({ id, expires_at: expiresAt.toISOString() })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  await db.deleteFrom('holdline_ended_sessions').where('expires_at', '<', new Date().toISOString()).execute();
}

export async function hasSessionEnded(db: Db, id: string): Promise<boolean> {
  return Boolean(await db.selectFrom('holdline_ended_sessions').select('id').where('id', '=', id).executeTakeFirst());
}
