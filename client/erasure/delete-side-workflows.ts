import { jobWorkflowIdOf } from '../../contract/workflow';
import type { Execution, Workflows } from '../temporal/workflows';

/** Ends and deletes a conversation's jobs and deliveries, and the user's own workflows that those jobs have started. */
export async function deleteSideWorkflows(
  workflows: Workflows,
  conversationId: string,
  noted: string[],
): Promise<void> {
  const isHoldlines = (workflowId: string) => workflowId.startsWith(jobWorkflowIdOf(conversationId, ''));
  const usersIds = new Set(noted.filter((workflowId) => !isHoldlines(workflowId)));
  const runs = new Map<string, Execution>();

  // The index has those from before the store noted them, and the earlier runs of a delivery that was started again.
  for await (const run of workflows.listJobsOf(conversationId)) runs.set(run.runId, run);
  for (const workflowId of noted.filter(isHoldlines)) {
    const run = await workflows.newestRun(workflowId);
    if (run) runs.set(run.runId, run);
  }

  for (const run of runs.values()) {
    // First, since Temporal starts no child for a job that has ended.
    if (run.isOpen) await workflows.terminate(run, 'Erased');
    if (run.type === 'job') for (const child of await workflows.childrenOf(run)) usersIds.add(child);
  }
  for (const workflowId of usersIds) await deleteEveryRun(workflows, workflowId);
  // Last, in case this is cut short: a job's history may be all that names the user's workflow.
  for (const run of runs.values()) await workflows.delete(run);
}

/** A workflow has several runs if it has continued as new, been retried or been reset. */
async function deleteEveryRun(workflows: Workflows, workflowId: string): Promise<void> {
  let newest;
  // An open run may continue as new before it is terminated.
  while ((newest = await workflows.newestRun(workflowId))?.isOpen) await workflows.terminate(newest, 'Erased');

  const runIds = new Set<string>();
  for (let runId = newest?.runId; runId; runId = await workflows.runBefore({ workflowId, runId })) runIds.add(runId);
  for await (const { runId } of workflows.listRunsWithId(workflowId)) runIds.add(runId);
  // Oldest first, since each run is found from the one after it.
  for (const runId of [...runIds].reverse()) await workflows.delete({ workflowId, runId });
}
