import { addRun } from '../../store/conversations/erasures';
import { UnknownConversationError } from '../../store/errors';
import type { Locked } from '../../store/schema';
import { deleteRuns } from '../erasure/delete-runs';
import type { Deployment } from '../deployment';

/** Notes a run that was just started or signalled, or deletes it again if the conversation was erased meanwhile. */
export async function noteRun(
  { store, workflows }: Deployment,
  id: string,
  runId: string,
  work?: (locked: Locked) => Promise<void>,
): Promise<void> {
  try {
    await store.write(id, async (locked) => {
      if (locked.row.own_run_id !== runId) await addRun(locked, runId);
      await work?.(locked);
    });
  } catch (error) {
    if (error instanceof UnknownConversationError) await deleteRuns(workflows, { id, runs: [runId], ownRunId: runId });
    throw error;
  }
}
