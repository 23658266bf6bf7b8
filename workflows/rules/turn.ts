import type { Call } from '../../contract/calls';
import type { Cause, TurnEnding } from '../../contract/events';
import type { Payload } from '../../contract/signals';
import type { Snapshot } from '../../contract/state';
import { dropCalls, tellOutcomes } from './calls';
import { addUnread, isFromCustomer, isSilenced } from './handoff';
import { cancelFollowUp, quietenNews } from './news';
import { emit, type State } from './state';
import { waitOf } from './waits';

const MESSAGES_A_TURN = 50;
/** With this many calls open, messages wait, so that talk cannot add calls without end. */
const OPEN_CALLS = 64;

/** Whether Claude has something new to answer, and each call that it made has a result or can be left running. */
export function canBeginTurn(state: Snapshot): boolean {
  const { turn, queue, transcript, calls, news = [] } = state;
  const isPrompted = queue.length > 0 || transcript.results.some(({ late }) => late) || news.some(({ wakes }) => wakes);
  const isFree = !turn || (!turn.stopping && !canAsk(calls));
  const canBeLeft = (call: Call) => call.running ?? (call.isAsync && (waitOf(call) ?? call.stage.is === 'ready'));
  return isPrompted && isFree && !isSilenced(state) && calls.length < OPEN_CALLS && calls.every(canBeLeft);
}

/** A turn waits for the calls that it made, and not for those of earlier turns. */
export function canAsk(calls: Call[]): boolean {
  return calls.every(({ running }) => running);
}

export function beginTurn(state: State, now: number): void {
  if (state.turn) endTurn(state, 'waiting', now);
  const { transcript, calls } = state;
  stopPrompting(state);
  quietenNews(state);
  const canBeUndone = calls.length === 0 && [...transcript.messages, ...state.queue].every(isFromCustomer);
  state.turn = {
    cuts: [],
    since: now,
    ...(canBeUndone && { before: { ...transcript, results: [...transcript.results] } }),
  };
  addUnread(state, state.queue.splice(0, MESSAGES_A_TURN));
  for (const call of calls) call.running ??= 'due';
  state.turns++;
  state.rounds.turn = 0;
  state.usage.beforeTurn = state.usage.total;
}

/** Stops the turn under way, or the one that is about to begin. */
export function interrupt(state: State, now: number): void {
  if (canBeginTurn(state)) beginTurn(state, now);
  if (state.turn) state.turn.stopping ??= 'interrupted';
  windDown(state);
}

/** Whether a call would have been dropped by now, had it not been handed to an activity first. */
export function isCalledOff(snapshot: Snapshot | null, toolUseId: string): boolean {
  const call = snapshot?.calls.find((open) => open.toolUseId === toolUseId);
  if (!snapshot || !call || call.approval) return false;
  return snapshot.closed || unneededCalls(snapshot).includes(call);
}

/** Closes the calls that a stopping turn no longer needs. */
export function windDown(state: State): void {
  if (state.turn?.stopping) dropCalls(state, unneededCalls(state));
}

/** Staff who take over can still decide the waiting calls. */
function unneededCalls({ turn, calls }: Snapshot): Call[] {
  const isKept = ({ running, stage }: Call) => running ?? (turn?.stopping === 'handoff' && stage.is === 'waiting');
  return turn?.stopping ? calls.filter((call) => !isKept(call)) : [];
}

/** Ends the conversation for good. What was approved or has started is seen through. */
export function close(state: State, closing?: Payload<'close'>): void {
  if (state.closed) return;
  state.closed = true;
  state.handoff = null;
  if (state.turn) state.turn.stopping ??= 'interrupted';
  dropCalls(state, state.calls);
  for (const { id } of state.followUps) cancelFollowUp(state, id);
  emit(state, { type: 'closed', ...closing });
}

export function endTurn(state: State, reason: TurnEnding, now: number, cause?: Cause): void {
  if (reason !== 'completed' && reason !== 'waiting') {
    tellOutcomes(state);
    stopPrompting(state);
  }
  if (reason === 'budget' || reason === 'error' || reason === 'refusal') emit(state, { type: 'notice', kind: reason });
  const took = reason === 'waiting' ? undefined : now - (state.turn?.since ?? now);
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
