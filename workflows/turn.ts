import type { NoticeKind } from '../agent/notices';
import type { Cause, Outcome, TurnEnding } from '../store/events';
import { canAbandon, closeCall } from './calls';
import { emit, type Cut, type Snapshot, type State, type Transcript, type Turn } from './state';

const RETRIES_AFTER_A_CUT = 2;
/** Claude reads at most this many messages at once. If more go unanswered, the oldest stay in the event log only. */
const MESSAGES_A_TURN = 50;

const NOTICE_OF: Record<Outcome, NoticeKind> = {
  done: 'done',
  repeated: 'done',
  failed: 'failed',
  interrupted: 'failed',
  rejected: 'rejected',
  expired: 'expired',
};

/** What came of a model call. Only a `reply` changes the transcript. */
export type RoundReport =
  | ({ kind: 'reply'; head: string; calls: { toolUseId: string; tool: string }[]; paused: boolean } & Pick<
      Transcript,
      'container'
    >)
  | { kind: 'cut'; cut: Cut }
  | { kind: 'refused' }
  /** `badContent`: sending the same results again would fail again. */
  | { kind: 'failed'; cause: Cause; badContent?: boolean };

/** Whether Claude has something new to answer, and every call that it made has a result. */
export function canBeginTurn({ turn, queue, writes, calls }: Snapshot): boolean {
  return !turn && calls.length === 0 && (queue.length > 0 || writes.some((write) => !write.told));
}

export function beginTurn(state: State): void {
  const { transcript } = state;
  state.turn = { before: { ...transcript, results: [...transcript.results] }, cuts: [] };
  transcript.messages = [...transcript.messages, ...state.queue.splice(0, MESSAGES_A_TURN)].slice(-MESSAGES_A_TURN);
  state.turns++;
  state.rounds.turn = 0;
  state.usage.beforeTurn = state.usage.total;
}

/** What Claude reads in the next round. An upgrade waits for the start of a turn. */
export function unread({ transcript, rounds }: Snapshot, turn: Turn): Transcript {
  const { results, upgrade, ...rest } = transcript;
  return { ...rest, results: turn.paused ? [] : [...results], ...(rounds.turn === 1 && { upgrade }) };
}

export function applyRound(state: State, turn: Turn, sent: Transcript, report: RoundReport): void {
  switch (report.kind) {
    case 'reply': {
      const { head, container, calls, paused } = report;
      const results = state.transcript.results.filter((result) => !sent.results.includes(result));
      const upgrade = sent.upgrade ? undefined : state.transcript.upgrade;
      state.transcript = { head, container, upgrade, results, messages: [] };
      state.calls.push(
        ...calls.map((call) => ({ ...call, round: state.rounds.conversation, stage: { is: 'new' as const } })),
      );
      turn.paused = paused;
      turn.cuts = [];
      if (calls.length === 0 && !paused) endTurn(state, 'completed');
      return;
    }
    case 'cut':
      if (turn.cuts.push(report.cut) <= RETRIES_AFTER_A_CUT) return;
      return endTurn(state, 'error', {
        message: `Claude's reply was cut short ${turn.cuts.length} times (${report.cut}).`,
      });
    case 'refused':
      // What was refused brings more refusals while it stays. A write must not be forgotten, though.
      if (state.writes.length === 0 && state.calls.length === 0) {
        state.transcript = { ...turn.before, upgrade: turn.before.upgrade ?? state.transcript.upgrade };
      }
      state.transcript.messages = [];
      withholdResults(state);
      return endTurn(state, 'refusal');
    case 'failed':
      if (report.badContent) {
withholdResults(state);
// It may have expired sooner than it said.
delete state.transcript.container;
}
      return endTurn(state, 'error', report.cause);
  }
}

/** Closes what an interrupted turn no longer needs. What was approved or has started goes on. */
export function abandonCalls(state: State): void {
  for (const call of state.calls.filter(canAbandon)) closeCall(state, call, { outcome: 'interrupted' });
}

export function endTurn(state: State, reason: TurnEnding, cause?: Cause): void {
  const isUnread = ({ toolUseId }: { toolUseId: string }) =>
    state.transcript.results.some((result) => result.toolUseId === toolUseId);
  if (reason !== 'completed') {
    for (const write of state.writes.filter(({ told }) => !told)) {
      emit(state, { type: 'notice', kind: NOTICE_OF[write.outcome], toolUseId: write.toolUseId, tool: write.tool });
      write.told = true;
    }
    if (reason !== 'interrupted') emit(state, { type: 'notice', kind: reason });
  }
  emit(state, { type: 'turn_ended', reason, cause });
  state.writes = state.writes.filter(isUnread);
  state.turn = null;
}

function withholdResults({ transcript }: State): void {
  transcript.results = transcript.results.map((result) => ({ ...result, withheld: true }));
}
