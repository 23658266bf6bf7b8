import { lackedByFirstRelease } from '../contract/first-release-signals';
import { appendEvent } from '../store/event-log';
import { findSignal, saveSignal, unjudgedSignals, type StoredSignal } from '../store/signals';
import { deliveriesTo } from './deliveries';
import type { Deployment } from './deployment';
import { OutdatedWorkerError } from './errors';
import { findFirstReleaseWorker, isFirstReleaseWorker } from './worker-identity';
import type { Workflows } from './workflows';

/*
 * A worker of release 0.1.0 gives the sender no verdict on a signal or a field that it does not know.
 * What that release does know costs no request here.
 */

/** Throws if the signal needs more than that release has, and one of its workers polls the task queue. */
export async function requireCapableWorkers(
  workflows: Workflows,
  conversationId: string,
  signal: string,
  payload: unknown,
): Promise<void> {
  const lacked = lackedByFirstRelease(signal, payload);
  if (!lacked) return;
  const worker = await findFirstReleaseWorker(workflows);
  if (worker) throw new OutdatedWorkerError(conversationId, lacked, worker);
}

/**
 * Such a worker may start after the signal was sent. This refuses each signal that the history shows it was handed,
 * and tells whether there was one.
 */
export async function refusePassedOverSignals(deployment: Deployment, conversationId: string): Promise<boolean> {
  const { store, workflows } = deployment;
  const atRisk = (await unjudgedSignals(store.scope(conversationId))).filter(lackedFor);

  let hasRefused = false;
  for (const runId of new Set(atRisk.flatMap(({ run_id }) => run_id ?? []))) {
    const deliveries = await deliveriesTo(workflows, conversationId, runId);
    for (const stored of atRisk) {
      const copies = deliveries.filter(({ signal, id }) => signal === stored.signal && id === stored.id);
      const wasPassedOver = copies.length > 0 && copies.every(({ worker }) => worker && isFirstReleaseWorker(worker));
      if (wasPassedOver) await refuse(deployment, conversationId, stored);
      hasRefused ||= wasPassedOver;
    }
  }
  return hasRefused;
}

function lackedFor({ signal, payload }: StoredSignal): string | undefined {
  return lackedByFirstRelease(signal, JSON.parse(payload ?? '{}'));
}

function refuse({ store }: Deployment, conversationId: string, stored: StoredSignal): Promise<void> {
  const { signal, id } = stored;
  const problem = `a worker of Holdline 0.1.0, which does not know "${lackedFor(stored) ?? signal}", passed it over. Upgrade every worker, and send it again with a new id`;
  return store.write(conversationId, async (locked) => {
    if ((await findSignal(locked, signal, id))?.verdict) return;
    await appendEvent(locked, { type: 'signal_ignored', id, signal, problem });
    await saveSignal(locked, { signal, id, verdict: 'invalid_input', problem });
  });
}
