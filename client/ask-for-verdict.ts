import { randomUUID } from 'node:crypto';
import { parsePayload, type SignalName } from '../contract/signals';
import type { Verdict } from '../contract/verdicts';
import { listPending } from '../store/pending';
import type { Scope } from '../store/schema';
import { findSignal } from '../store/signals';
import type { Deployment } from './deployment';
import { refusePassedOverSignals } from './outdated-workers';
import { sendSignal, type OutgoingSignal } from './send-signal';

export interface Ruling {
  /** `queued`: Temporal has it, but no worker has answered yet. It will be judged when one does. */
  verdict: Verdict | 'queued';
  /** What was wrong, with `invalid_input`. */
  problem?: string;
}

/** Sends a signal, and waits `timeout` milliseconds at most for a worker to judge it. */
export async function askForVerdict(
  deployment: Deployment,
  conversationId: string,
  { name, raw, timeout }: { name: SignalName; raw: unknown; timeout: number },
): Promise<Ruling> {
  const { store } = deployment;
  const scope = store.scope(conversationId);
  const parsed = parsePayload(name, raw);
  if ('problem' in parsed) return { verdict: 'invalid_input', problem: parsed.problem };
  const { id = randomUUID() } = parsed.payload;
  const signal = { name, payload: { ...parsed.payload, id } };
  if (await isPastDeadline(scope, signal)) return { verdict: 'expired' };
  await sendSignal(deployment, conversationId, signal);

  const look = async (): Promise<Ruling | undefined> => {
    const { verdict, problem } = (await findSignal(scope, name, id)) ?? {};
    return verdict ? { verdict, ...(problem && { problem }) } : undefined;
  };
  const ruling = await store.waitFor(conversationId, look, AbortSignal.timeout(timeout));
  if (ruling) return ruling;
  const hasRefused = await refusePassedOverSignals(deployment, conversationId).catch(() => false);
  return (hasRefused ? await look() : undefined) ?? { verdict: 'queued' };
}

/** A workflow cannot tell when a signal was sent, so a decision that is late while no worker runs is stopped here. */
async function isPastDeadline(scope: Scope, { name, payload }: OutgoingSignal): Promise<boolean> {
  if (!('decision' in payload && 'toolUseId' in payload) || (await findSignal(scope, name, payload.id))) return false;
  const [call] = await listPending(scope.db, { conversationId: scope.id, toolUseId: String(payload.toolUseId) });
  return call?.kind === 'approval' && Date.parse(call.expiresAt) <= Date.now();
}
