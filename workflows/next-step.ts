import { nextToRun } from './calls';
import type { Call, Snapshot, Turn } from './state';
import { canAsk, canBeginTurn } from './turn';

export type ActivityStep =
  | { do: 'review'; calls: Call[] }
  | { do: 'recover'; call: Call }
  | { do: 'run'; call: Call }
  | { do: 'ask'; turn: Turn };

type Step = ActivityStep | { do: 'begin_turn' } | { do: 'stop_turn'; reason: NonNullable<Turn['stopping']> };

/** The work that is due or under way, or nothing while the conversation waits for a person. */
export function nextStep(state: Snapshot): Step | undefined {
  const { calls, turn } = state;

  const fresh = calls.filter(({ stage }) => stage.is === 'new');
  if (fresh.length > 0) return { do: 'review', calls: fresh };

  const lost = calls.find(({ stage }) => stage.is === 'lost' || (stage.is === 'unknown' && stage.recheck === 'now'));
  if (lost) return { do: 'recover', call: lost };

  const ready = nextToRun(calls);
  if (ready) return { do: 'run', call: ready };

  if (turn?.stopping) return { do: 'stop_turn', reason: turn.stopping };
  if (turn && canAsk(calls)) return { do: 'ask', turn };
  return canBeginTurn(state) ? { do: 'begin_turn' } : undefined;
}
