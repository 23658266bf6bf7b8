import { hash } from 'node:crypto';
import { jobWorkflowIdOf } from '../../contract/workflow';
import type { Delivery } from '../../store/deliveries/deliveries';
import { UnknownConversationError } from '../../store/errors';
import { startSideWorkflow } from '../../store/conversations/side-workflows';
import type { Deployment } from '../deployment';

/** Does nothing if it is under way, or its conversation has been erased. */
export async function startDelivery(
  { store, workflows }: Pick<Deployment, 'store' | 'workflows'>,
  { since, ...input }: Delivery,
): Promise<void> {
  const key = `notify-${input.offset}-${hash('sha256', since + input.member).slice(0, 12)}`;
  const workflowId = jobWorkflowIdOf(input.conversationId, key);
  try {
    await startSideWorkflow(store, input.conversationId, {
      workflowIds: [workflowId],
      start: () => workflows.startDelivery(workflowId, input),
      remove: () => workflows.delete({ workflowId }),
    });
  } catch (error) {
    if (!(error instanceof UnknownConversationError)) throw error;
  }
}
