import type { Verdict } from '../store/events';
import { bounded, persistent, unlessFailed } from './activities';
import { closeCall } from './calls';
import { addStaffMessage, handBack, handOff } from './handoff';
import type { Signal } from './inbox';
import type { Journal } from './journal';
import { mayDecide } from './may-decide';
import type { Payload } from './signals';
import type { Draft } from './state';
import { beginTurn, canBeginTurn, windDown } from './turn';

interface Ruling {
  verdict: Verdict;
  problem?: string;
  /** Runs after the signal's own event is in the journal, so that the log reads as cause and then effect. */
  effect?: () => void;
}

/** Applies one signal, and leaves a verdict on it for the sender to read. */
export async function judge(signal: Signal, journal: Journal): Promise<void> {
  const { state } = journal;
  const { effect, ...ruling } = await rule(signal, journal);
  const receipt = { signal: signal.name, id: signal.id, ...ruling };
  state.journal.push({ turn: state.turns, event: eventOf(signal, ruling), receipt });
  effect?.();
}

function rule(signal: Signal, journal: Journal): Ruling | Promise<Ruling> {
  if ('problem' in signal) return { verdict: 'invalid_input', problem: signal.problem };
  const { state } = journal;
  if (state.closed && signal.name !== 'resolution') return { verdict: 'closed' };
  // Only a decision can be the customer's own. In all else, staff have no say in their own conversation.
  if (signal.name !== 'approval' && 'by' in signal.payload && signal.payload.by === state.principalId)
    return { verdict: 'not_allowed' };
  switch (signal.name) {
    case 'message':
      return accept(() => state.queue.push(`message:${signal.id}`));
    case 'withdrawal': {
      const call = state.calls.find(({ toolUseId }) => toolUseId === signal.payload.toolUseId);
      if (call?.stage.is !== 'waiting') return { verdict: 'unknown_call' };
      return accept(() => closeCall(state, call, { outcome: 'withdrawn' }));
    }
    case 'takeover':
      return accept(() => handOff(state, { cause: 'staff', by: signal.payload.by }));
    case 'staff_message':
      return accept(() => addStaffMessage(state, signal.id, signal.payload.by));
    case 'handback':
      return state.handoff ? accept(() => handBack(state, signal.id)) : { verdict: 'already_decided' };
    case 'budget':
      return accept(() => Object.assign(state.raised, signal.payload.budget));
    case 'approval':
      return ruleOnDecision(signal.payload, journal);
    case 'resolution':
      return ruleOnResolution(signal.payload, journal);
    case 'upgrade':
      return accept(() => (state.transcript.upgrade = true));
    case 'interrupt':
      return accept(() => {
        if (canBeginTurn(state)) beginTurn(state);
        if (!state.turn) return;
        state.turn.stopping ??= 'interrupted';
        windDown(state, state.turn);
      });
  }
}

async function ruleOnDecision(decision: Payload<'approval'>, { conversationId, state }: Journal): Promise<Ruling> {
  const { toolUseId, input } = decision;
  const isCustomer = decision.by === state.principalId;
  const reason = decision.reason && `The ${isCustomer ? 'customer' : 'approver'} says: ${decision.reason}`;
  const call = state.calls.find((open) => open.toolUseId === toolUseId);
  // The store remembers closed gates, and sharpens this to "already decided" or "expired".
  if (call?.stage.is !== 'waiting') return { verdict: 'unknown_call' };
  const { gate } = call.stage;
  // A customer confirms what Claude proposed, and does not get to choose a tool's input.
  if (!mayDecide(decision, gate, state.principalId) || (isCustomer && input)) return { verdict: 'not_allowed' };
  if (decision.decision === 'reject') return accept(() => closeCall(state, call, { outcome: 'rejected', reason }));

  let approved = gate;
  let edited: string | undefined;
  if (input) {
    const edit = await unlessFailed(bounded(`Edit of ${call.tool}`).reviewEdit({ conversationId, toolUseId, input }));
    if (!edit)
      return { verdict: 'invalid_input', problem: "The edit could not be checked. The worker's log says why." };
    if ('problem' in edit) return { verdict: 'invalid_input', problem: edit.problem };
    approved = edit.gate ?? gate;
    edited = edit.write?.fingerprint;
    if (!mayDecide(decision, approved, state.principalId)) return { verdict: 'not_allowed' };
  }
  return accept(() => {
    call.approval = { from: approved.from, role: approved.role, reason, input };
    if (call.write) call.write.edited = edited;
    call.stage = { is: 'ready' };
  });
}

async function ruleOnResolution(
  { toolUseId, happened }: Payload<'resolution'>,
  { conversationId, state }: Journal,
): Promise<Ruling> {
  const call = state.calls.find((open) => open.toolUseId === toolUseId);
  const stage = call?.stage;
  const open =
    stage?.is === 'unknown' ? { timeoutPassed: stage.recheck !== 'later' || Date.now() >= stage.settledAt } : null;
  const { verdict, outcome } = await persistent('Resolution').resolveCall({
    conversationId,
    toolUseId,
    happened,
    open,
  });
  return {
    verdict,
    effect() {
      if (call && outcome && state.calls.includes(call)) closeCall(state, call, { outcome });
    },
  };
}

function eventOf(signal: Signal, { verdict, problem }: Ruling): Draft | undefined {
  const { id } = signal;
  const ifAccepted = (event: Draft) => (verdict === 'accepted' ? event : undefined);
  if ('problem' in signal) return { type: 'signal_ignored', id, signal: signal.name, problem: signal.problem };
  switch (signal.name) {
    case 'message':
      return { type: 'message', ...signal.payload };
    case 'approval':
      return { type: 'decision', ...signal.payload, id, verdict, problem };
    case 'withdrawal':
      return { type: 'withdrawal', ...signal.payload, id, verdict };
    case 'staff_message':
      return ifAccepted({ type: 'staff_message', ...signal.payload, id });
    case 'handback':
      return ifAccepted({ type: 'handback', ...signal.payload, id });
    case 'budget':
      return ifAccepted({ type: 'budget_raised', ...signal.payload, id });
    case 'resolution':
      return { type: 'resolution', ...signal.payload, id, verdict };
    case 'takeover':
    case 'interrupt':
    case 'upgrade':
      return undefined;
  }
}

function accept(effect: () => unknown): Ruling {
  return { verdict: 'accepted', effect };
}
