import { setTimeout } from 'node:timers/promises';
import type { WorkflowHandle } from '@temporalio/client';

const TIMEOUT_MS = 5_000;

/**
 * Clears a conversation off a server that other tests share. The time-skipping server stops its clock for each open
 * task, and for good if the workflow is terminated meanwhile, so the workflow is brought to rest first.
 */
export async function endWorkflow(workflow: WorkflowHandle): Promise<void> {
  const deadline = Date.now() + TIMEOUT_MS;
  for (let looks = 0; Date.now() < deadline; looks++) {
    if ((await workflow.describe()).status.name !== 'RUNNING') return;
    if (!hasOpenTask((await workflow.fetchHistory()).events ?? [])) break;
    if (looks === 10) await workflow.signal('interrupt');
    await setTimeout(20);
  }
  await workflow.terminate();
}

/** From one reading of the history, since a task can be scheduled between two. */
function hasOpenTask(events: object[]): boolean {
  const kinds = events.flatMap((event) => Object.keys(event));
  const count = (pattern: RegExp) => kinds.filter((kind) => pattern.test(kind)).length;
  return (
    count(/^(activity|workflow)TaskScheduledEvent/) >
    count(/^(activity|workflow)Task(Completed|Failed|TimedOut|Canceled)Event/)
  );
}
