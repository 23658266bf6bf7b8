import { ApplicationFailure, Context } from '@temporalio/activity';
import { addRun } from '../../store/conversations/erasures';
import { discardStreamingReply } from '../../store/events/event-log';
import type { Locked } from '../../store/schema';
import type { Store } from '../../store/store';

export function superseded(what: string): ApplicationFailure {
  return ApplicationFailure.nonRetryable(`A newer ${what} has taken over.`, 'Superseded');
}

/** This activity's run. */
export function currentRun(): { workflowId: string; runId: string } {
  const run = Context.current().info.workflowExecution;
  if (!run) throw ApplicationFailure.nonRetryable("Holdline's activities only run inside a conversation.");
  return run;
}

/**
 * Writes on behalf of this activity's run. An activity can outlive its run after a reset or a termination,
 * so when the store names another run, Temporal is asked which of the two is the live one.
 */
export async function fencedWrite<T>(store: Store, id: string, work: (locked: Locked) => Promise<T>): Promise<T> {
  const { workflowId, runId } = currentRun();
  let replaced: string | null = null;
  for (;;) {
    const attempt = await store.write(id, async (locked) => {
      const { row } = locked;
      if (row.run_id !== runId) {
        if (row.run_id !== replaced) return { rival: row.run_id };
        Object.assign(row, { run_id: runId, revision: 0, asking_step: null });
        await addRun(locked, runId);
        await discardStreamingReply(locked);
      }
      return { result: await work(locked) };
    });
    if (attempt.rival === undefined) return attempt.result;

    const live = await Context.current().client.workflow.getHandle(workflowId).describe();
    if (live.runId !== runId) throw superseded('run');
    replaced = attempt.rival;
  }
}
