import type { Cause, TurnEnding } from '../store/events';
import { abandonCalls, tellOutcomes } from './calls';
import { addUnread, isFromCustomer, isSilenced } from './handoff';
import { emit, type Call, type Snapshot, type State, type Turn } from './state';

const MESSAGES_A_TURN = 50;
/** With this many calls open, messages wait, so that talk cannot add calls without end. */
const OPEN_CALLS = 64;

/** Whether Claude has something new to answer, and each call that it made has a result or can be left running. */
export function canBeginTurn(state: Snapshot): boolean {
  const { turn, queue, transcript, calls } = state;
  const hasNews = queue.length > 0 || transcript.results.some(({ late }) => late);
  const isFree = !turn || (!turn.stopping && !canAsk(calls));
  const canBeLeft = ({ running, isAsync, stage }: Call) =>
    running ?? (isAsync && ['waiting', 'unknown', 'ready'].includes(stage.is));
  return hasNews && isFree && !isSilenced(state) && calls.length < OPEN_CALLS && calls.every(canBeLeft);
}

/** A turn waits for the calls that it made, and not for those of earlier turns. */
export function canAsk(calls: Call[]): boolean {
  return calls.every(({ running }) => running);
}

export function beginTurn(state: State): void {
  if (state.turn) endTurn(state, 'waiting');
  const { transcript, calls } = state;
  stopPrompting(state);
  const canBeUndone = calls.length === 0 && [...transcript.messages, ...state.queue].every(isFromCustomer);
  state.turn = {
    cuts: [],
    since: Date.now(),
    ...(canBeUndone && { before: { ...transcript, results: [...transcript.results] } }),
  };
  addUnread(state, state.queue.splice(0, MESSAGES_A_TURN));
  for (const call of calls) call.running ??= 'due';
  state.turns++;
  state.rounds.turn = 0;
  state.usage.beforeTurn = state.usage.total;
}

/** Closes the calls that a stopping turn no longer needs. Staff who take over can still decide the waiting ones. */
export function windDown(state: State, { stopping }: Turn): void {
  const isKept = ({ running, stage }: Call) => running ?? (stopping === 'handoff' && stage.is === 'waiting');
  abandonCalls(
    state,
    state.calls.filter((call) => !isKept(call)),
  );
}

/** Ends the conversation for good. What was approved or has started is seen through. */
export function close(state: State): void {
  if (state.closed) return;
  state.closed = true;
  state.handoff = null;
  if (state.turn) state.turn.stopping ??= 'interrupted';
  abandonCalls(state, state.calls);
  emit(state, { type: 'closed' });
}

export function endTurn(state: State, reason: TurnEnding, cause?: Cause): void {
  if (reason !== 'completed' && reason !== 'waiting') {
    tellOutcomes(state);
    stopPrompting(state);
  }
  if (reason === 'budget' || reason === 'error' || reason === 'refusal') emit(state, { type: 'notice', kind: reason });
  const took = reason === 'waiting' ? undefined : Date.now() - (state.turn?.since ?? Date.now());
  state.journal.push({ turn: state.turns, event: { type: 'turn_ended', reason, cause }, took });
  state.writes = state.writes.filter((write) =>
    state.transcript.results.some(({ toolUseId }) => toolUseId === write.toolUseId),
  );
  state.owesAnswer = reason === 'budget' || (reason === 'handoff' && state.handoff?.cause !== 'agent');
  state.turn = null;
}

function stopPrompting({ transcript }: State): void {
  for (const result of transcript.results) delete result.late;
}
