import type { ResolutionReport } from '../../contract/activities';
import type { ValidSignal } from '../../contract/signals';
import { closeCall, findCall } from './calls';
import type { Judgement } from './judgement';
import type { CheckRequest, State } from './state';

type Resolution = ValidSignal<'resolution'>;

/** The ledger gives the verdict, since the write may have finished meanwhile. */
export function judgeResolution(state: State, signal: Resolution, now: number): CheckRequest {
  const stage = findCall(state, signal.payload.toolUseId)?.stage;
  if (stage?.is !== 'unknown') return { of: 'resolution', signal, open: null };
  const { recheck, settledAt } = stage;
  return { of: 'resolution', signal, open: { timeoutPassed: recheck !== 'later' || now >= settledAt } };
}

export function acceptResolution(
  state: State,
  signal: Resolution,
  { outcome, ...verdict }: ResolutionReport,
): Judgement {
  const call = findCall(state, signal.payload.toolUseId);
  return { ...verdict, effect: () => call && outcome && closeCall(state, call, { outcome }) };
}
