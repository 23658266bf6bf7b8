import type { Deployment } from '../client/deployment';
import { agentsWithoutLease, leaseAgents } from '../store/agents';
import { ownRunOf } from '../store/conversations/conversations';
import { listConversations } from '../store/conversations/list-conversations';

/**
 * Release 0.1.0 listed agents without leases. Each whose newest conversation ran on this task queue gets one that has
 * ended, so that it is unlisted unless a worker still has it.
 */
export async function leaseReleasedAgents({ store, workflows }: Deployment): Promise<void> {
  const longAgo = new Date(0).toISOString();
  const lease = { worker_id: 'first-release', task_queue: workflows.taskQueue, ends_at: longAgo, stopped_at: longAgo };
  for (const agent of await agentsWithoutLease(store.db)) {
    const [newest] = await listConversations(store.db, { agent, limit: 1 });
    const run = newest && (await workflows.describe(newest.id, ownRunOf(newest) ?? undefined));
    if (run?.taskQueue === workflows.taskQueue) await leaseAgents(store.db, [{ name: agent }], lease);
  }
}
