import { randomUUID } from 'node:crypto';
import { parsePayload, type SignalName } from '../contract/signals';
import type { Ruling } from '../contract/verdicts';
import { findSignal } from '../store/signals';
import type { Deployment } from './deployment';
import { holdToRequest, type Decision } from './hold-to-request';
import { refusePassedOverSignals } from './outdated-workers';
import { sendSignal } from './send-signal';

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
  const payload = { ...parsed.payload, id };
  const checked =
    name === 'approval' ? await holdToRequest(scope, { ...(parsed.payload as Decision), id }) : { payload };
  if ('verdict' in checked) return checked;
  await sendSignal(deployment, conversationId, { name, payload: checked.payload });

  const look = async (): Promise<Ruling | undefined> => {
    const { verdict, problem } = (await findSignal(scope, name, id)) ?? {};
    return verdict ? { verdict, ...(problem && { problem }) } : undefined;
  };
  const ruling = await store.waitFor(conversationId, look, AbortSignal.timeout(timeout));
  if (ruling) return ruling;
  const hasRefused = await refusePassedOverSignals(deployment, conversationId).catch(() => false);
  return (hasRefused ? await look() : undefined) ?? { verdict: 'queued' };
}
