import { randomUUID } from 'node:crypto';
import { parsePayload, type Payload, type SignalName } from '../../contract/signals';
import type { Ruling } from '../../contract/verdicts';
import { findSignal } from '../../store/ledger/signals';
import { checkDecisionIsCurrent } from './check-decision';
import type { Deployment } from '../deployment';
import { sendSignal } from './send-signal';
import { ReusedIdError } from './signal-ids';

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
  const added = name === 'approval' ? await checkDecisionIsCurrent(scope, parsed.payload as Payload<'approval'>) : {};
  if ('verdict' in added) return added;

  const { id = randomUUID() } = parsed.payload;
  const mayBeRetry = id === parsed.payload.id;
  try {
    await sendSignal(deployment, conversationId, { name, payload: { ...parsed.payload, id }, added, mayBeRetry });
  } catch (error) {
    if (error instanceof ReusedIdError) return { verdict: 'invalid_input', problem: error.message };
    throw error;
  }

  const look = async (): Promise<Ruling | undefined> => {
    const { verdict, problem } = (await findSignal(scope, name, id)) ?? {};
    return verdict ? { verdict, ...(problem && { problem }) } : undefined;
  };
  return (await store.waitFor(conversationId, look, AbortSignal.timeout(timeout))) ?? { verdict: 'queued' };
}
