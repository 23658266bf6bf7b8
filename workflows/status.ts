import type { ConversationState, Pending, Status } from '../store/status';
import { limitsOf, spending } from './budget';
import { termsOf } from './calls';
import { isWithHuman } from './handoff';
import { nextStep } from './next-step';
import type { Call, Snapshot } from './state';

export function statusOf(state: Snapshot): Status {
  const pending = state.calls.flatMap(pendingOf);
  return {
    state: stateOf(state, pending),
    pending,
    usage: spending(state),
    budget: limitsOf(state),
    handoff: state.handoff,
    queued: state.queue.length,
  };
}

function stateOf(state: Snapshot, pending: Pending[]): ConversationState {
  if (nextStep(state)) return 'working';
  if (state.closed) return 'closed';
  if (isWithHuman(state)) return 'with_human';
  if (pending.some(({ kind }) => kind === 'unknown_outcome')) return 'awaiting_resolution';
  return pending.length > 0 ? 'awaiting_approval' : 'idle';
}

function pendingOf({ toolUseId, tool, stage }: Call): Pending[] {
  const iso = (time: number) => new Date(time).toISOString();
  if (stage.is === 'unknown') {
    return [{ kind: 'unknown_outcome', toolUseId, tool, since: iso(stage.since), settledAt: iso(stage.settledAt) }];
  }
  if (stage.is !== 'waiting') return [];
  return [{ kind: 'approval', toolUseId, tool, since: iso(stage.since), ...termsOf(stage) }];
}
