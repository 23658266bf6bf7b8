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
    const { status, raw } = await workflow.describe();
    if (status.name !== 'RUNNING') return;
    const last = (await workflow.fetchHistory()).events?.at(-1);
    const hasTask = last?.workflowTaskScheduledEventAttributes ?? last?.workflowTaskStartedEventAttributes;
    if (!hasTask && !raw.pendingActivities?.length && !last?.activityTaskScheduledEventAttributes) break;
    if (looks === 10) await workflow.signal('interrupt');
    await setTimeout(20);
  }
  await workflow.terminate();
}
