import { randomUUID } from 'node:crypto';
import type { ApprovalRequest } from '../contract/approvals';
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
  /** What was wrong, where the verdict alone does not say. */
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
  // A workflow cannot tell when a signal was sent, so a decision is held here to the request as it stands now.
  const request = await requestDecidedBy(scope, signal);
  if (request && Date.parse(request.expiresAt) <= Date.now()) return { verdict: 'expired' };
  const version = 'version' in signal.payload ? (signal.payload.version ?? request?.version) : request?.version;
  await sendSignal(deployment, conversationId, {
    name,
    payload: { ...signal.payload, ...(version !== undefined && { version }) },
  });

  const look = async (): Promise<Ruling | undefined> => {
    const { verdict, problem } = (await findSignal(scope, name, id)) ?? {};
    return verdict ? { verdict, ...(problem && { problem }) } : undefined;
  };
  const ruling = await store.waitFor(conversationId, look, AbortSignal.timeout(timeout));
  if (ruling) return ruling;
  const hasRefused = await refusePassedOverSignals(deployment, conversationId).catch(() => false);
  return (hasRefused ? await look() : undefined) ?? { verdict: 'queued' };
}

/** The request that a decision is about, unless that decision has been sent before. */
async function requestDecidedBy(scope: Scope, { name, payload }: OutgoingSignal): Promise<ApprovalRequest | undefined> {
  if (!('decision' in payload && 'toolUseId' in payload) || (await findSignal(scope, name, payload.id)))
    return undefined;
  const [call] = await listPending(scope.db, { conversationId: scope.id, toolUseId: String(payload.toolUseId) });
  return call?.kind === 'approval' ? call : undefined;
}
