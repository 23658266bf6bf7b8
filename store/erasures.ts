import { updateTally } from './report/update-tallies';
import type { Db, Locked, Scope } from './schema';

export interface RunsToDelete {
  id: string;
  runs: string[];
  ownRunId: string | null;
}

/** Notes a Temporal run as the conversation's own, so that signals go to it and an erasure can find it. */
export async function addRun({ db, id, row }: Locked, runId: string): Promise<void> {
  row.own_run_id = runId;
  await db
    .insertInto('holdline_runs')
    .values({ conversation_id: id, run_id: runId })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

/** Swaps the conversation, and all that hangs on it, for a tombstone and a tally that is nobody's. */
export async function bury(locked: Locked, by: string): Promise<void> {
  const { db, id } = locked;
  await updateTally(locked);
  const runs = await db.selectFrom('holdline_runs').select('run_id').where('conversation_id', '=', id).execute();
  await db
    .insertInto('holdline_erasures')
    .values({ id, at: new Date().toISOString(), erased_by: by, runs: JSON.stringify(runs.map(({ run_id }) => run_id)) })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  await db.deleteFrom('holdline_conversations').where('id', '=', id).execute();
}

export async function isErased({ db, id }: Scope): Promise<boolean> {
  return (await db.selectFrom('holdline_erasures').select('id').where('id', '=', id).executeTakeFirst()) !== undefined;
}

export async function unfinishedErasures(db: Db): Promise<RunsToDelete[]> {
  const rows = await db.selectFrom('holdline_erasures').selectAll().where('runs', 'is not', null).execute();
  return rows.map((row) => ({ id: row.id, runs: JSON.parse(row.runs ?? '[]') as string[], ownRunId: row.own_run_id }));
}

export async function finishErasure({ db, id }: Scope): Promise<void> {
  await db.updateTable('holdline_erasures').set({ runs: null }).where('id', '=', id).execute();
}
