import { setTimeout } from 'node:timers/promises';
import { Runtime } from '@temporalio/worker';
import { startRun } from '../client/start-run';
import { savedStatus } from '../client/status';
import type { Workflows } from '../client/workflows';
import { readConversation } from '../store/conversations';
import { listPending } from '../store/pending';
import { unjudgedSignals } from '../store/signals';
import type { Store } from '../store/store';

const EVERY_MS = 10_000;
/** Temporal's index lags, and its clock is not ours. */
const OVERLAP_MS = 300_000;

/** A terminated workflow cannot tidy up. This starts a fresh run for it, which closes what was left open. */
export async function sweepTerminated(
  store: Store,
  workflows: Workflows,
  agents: string[],
  stopped: AbortSignal,
): Promise<void> {
  let since = 0;
  while (!stopped.aborted) {
    const began = Date.now();
    try {
      // Overdue approvals cover runs that Temporal has already forgotten.
      const oldest = await listPending(store.db, { limit: 100 });
      const ids = new Set(
        oldest.flatMap((item) =>
          item.kind === 'approval' && Date.parse(item.expiresAt) < began - EVERY_MS ? [item.conversationId] : [],
        ),
      );
      for await (const { conversationId } of workflows.list(
        `ExecutionStatus IN ('Terminated', 'Failed') AND CloseTime > '${new Date(since).toISOString()}'`,
      ))
        ids.add(conversationId);

      for (const id of ids) {
        const row = await readConversation(store.scope(id)).catch(() => undefined);
        if (!row || !agents.includes(row.agent)) continue;
        const { state, pending } = savedStatus(row);
        const isLeftOpen =
          state === 'working' ||
          pending.some(({ kind }) => kind === 'approval') ||
          (await unjudgedSignals(store.scope(id))).length > 0;
        if (isLeftOpen) await startRun({ store, workflows }, row);
      }
      since = began - OVERLAP_MS;
    } catch (error) {
      Runtime.instance().logger.debug('Terminated workflows could not be looked for', { error });
    }
    await setTimeout(EVERY_MS, undefined, { signal: stopped }).catch(() => undefined);
  }
}
