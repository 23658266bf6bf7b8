import { ApplicationFailure, CancellationScope, ChildWorkflowFailure, executeChild } from '@temporalio/workflow';
import type { Payload } from '../contract/signals';
import type { JobInput } from '../contract/workflow';
import { onTaskQueue } from './activities';

type Ending = Omit<Payload<'completion'>, 'toolUseId'>;

/**
 * Runs a workflow of the user's own, and completes the call with how it ended. It is a workflow apart, so that it
 * outlasts the runs of its conversation.
 */
export async function job({ conversationId, toolUseId, workflowType, ...child }: JobInput): Promise<void> {
  const ending = await executeChild(workflowType, {
    ...child,
    workflowIdReusePolicy: 'REJECT_DUPLICATE',
    parentClosePolicy: 'ABANDON',
  }).then((result: unknown): Ending => ({ result: result ?? 'ok' }), endingOf);

  await CancellationScope.nonCancellable(() =>
    onTaskQueue('Send the completion').sendCompletion({ conversationId, completion: { toolUseId, ...ending } }),
  );
}

/**
 * Only a non-retryable failure that the workflow has thrown itself says that it was not done. Any other may have cut it
 * off halfway. A local activity's looks the same from here, so `sendCompletion` looks for that.
 */
function endingOf(failure: unknown): Ending {
  const thrown = failure instanceof ChildWorkflowFailure ? failure.cause : undefined;
  const isOwn = thrown instanceof ApplicationFailure && !thrown.cause && thrown.nonRetryable === true;
  return isOwn ? { error: thrown.message } : { unknown: true };
}
