import type { EditReport, ResolutionReport } from '../../contract/activities';
import type { Gate } from '../../contract/approvals';
import type { Payload, ValidSignal } from '../../contract/signals';
import { closeCall, findCall } from './calls';
import { accept, type Judgement } from './judgement';
import type { CheckRequest, State } from './state';

type Decision = ValidSignal<'approval'>;
type Resolution = ValidSignal<'resolution'>;

/** A decision without roles comes from an operator: someone who may signal the workflow directly. */
export function mayDecide(
  { by, roles }: Pick<Payload<'approval'>, 'by' | 'roles'>,
  gate: Gate,
  principalId: string,
): boolean {
  if (gate.from === 'customer') return by === principalId || !roles;
  return by !== principalId && (!roles || roles.includes(gate.role ?? 'staff'));
}

/** A decision with an edit is judged twice: first to ask for a check, and then with what the check found. */
export function judgeDecision(state: State, signal: Decision): Judgement | CheckRequest;
export function judgeDecision(state: State, signal: Decision, edit: EditReport): Judgement;
export function judgeDecision(state: State, signal: Decision, edit?: EditReport): Judgement | CheckRequest {
  const { payload: decision } = signal;
  const { input } = decision;
  const isCustomer = decision.by === state.principalId;
  const reason = decision.reason && `The ${isCustomer ? 'customer' : 'approver'} says: ${decision.reason}`;
  const call = findCall(state, decision.toolUseId);
  // The store remembers closed gates, and sharpens this to "already decided" or "expired".
  if (call?.stage.is !== 'waiting') return { verdict: 'unknown_call' };
  if (!mayDecide(decision, call.stage.gate, state.principalId)) return { verdict: 'not_allowed' };
  // A customer confirms what Claude proposed, and does not get to choose a tool's input.
  if (isCustomer && input) return { verdict: 'not_allowed' };
  if (decision.decision === 'reject') return accept(() => closeCall(state, call, { outcome: 'rejected', reason }));

  if (input && !edit) return { of: 'edit', signal, tool: call.tool };
  if (edit && 'problem' in edit) return { verdict: 'invalid_input', problem: edit.problem };
  const gate = edit?.gate ?? call.stage.gate;
  if (!mayDecide(decision, gate, state.principalId)) return { verdict: 'not_allowed' };
  return accept(() => {
    call.approval = { from: gate.from, role: gate.role, reason, input };
    if (call.write) call.write.edited = edit?.write?.fingerprint;
    call.stage = { is: 'ready' };
  });
}

/** The ledger gives the verdict, since the write may have finished meanwhile. */
export function judgeResolution(state: State, signal: Resolution, now: number): CheckRequest {
  const stage = findCall(state, signal.payload.toolUseId)?.stage;
  if (stage?.is !== 'unknown') return { of: 'resolution', signal, open: null };
  return { of: 'resolution', signal, open: { timeoutPassed: stage.recheck !== 'later' || now >= stage.settledAt } };
}

export function acceptResolution(state: State, signal: Resolution, { verdict, outcome }: ResolutionReport): Judgement {
  const call = findCall(state, signal.payload.toolUseId);
  return { verdict, effect: () => call && outcome && closeCall(state, call, { outcome }) };
}
