import type { Cause } from '../store/events';
import { tellOutcomes } from './calls';
import { isFromCustomer } from './handoff';
import { emit, type Call, type Cut, type Snapshot, type State, type Transcript, type Turn, type Unread } from './state';
import { endTurn } from './turn';

const RETRIES_AFTER_A_CUT = 2;

export interface ReplyReport extends Pick<Transcript, 'container'> {
  kind: 'reply';
  head: string;
  calls: Pick<Call, 'toolUseId' | 'tool' | 'isAsync'>[];
  /** Its calls to Claude's own `wait` tool. */
  waits: string[];
  hasText: boolean;
  paused: boolean;
}

/** What came of a model call. Only a `reply` changes the transcript. */
export type RoundReport =
  | ReplyReport
  | { kind: 'cut'; cut: Cut }
  | { kind: 'refused' }
  /** `badContent`: sending the same results again would fail again. */
  | { kind: 'failed'; cause: Cause; badContent?: boolean };

/** What Claude reads in the next round. An upgrade waits for the start of a turn. */
export function unread({ transcript, rounds, calls }: Snapshot, turn: Turn): Unread {
  const { results, upgrade, ...rest } = transcript;
  return {
    ...rest,
    ...(rounds.turn === 1 && { upgrade }),
    results: turn.paused ? [] : [...results],
    running: calls.filter(({ running }) => running === 'due').map(({ toolUseId }) => toolUseId),
    hasOpenCall: calls.length > 0 || (turn.paused === true && results.length > 0),
  };
}

export function applyRound(state: State, turn: Turn, sent: Unread, report: RoundReport): void {
  switch (report.kind) {
    case 'reply':
      return applyReply(state, turn, sent, report);
    case 'cut':
      if (turn.cuts.push(report.cut) <= RETRIES_AFTER_A_CUT) return;
      return endTurn(state, 'error', {
        message: `Claude's reply was cut short ${turn.cuts.length} times (${report.cut}).`,
      });
    case 'refused': {
      // What was refused brings more refusals while it stays. A write must not be forgotten, though.
      const { messages, upgrade, refused } = state.transcript;
      if (turn.before && state.writes.length === 0)
        state.transcript = { ...turn.before, upgrade: turn.before.upgrade ?? upgrade };
      // What staff said gets a second chance.
      state.transcript.messages = without(messages, refused ? sent.messages : sent.messages.filter(isFromCustomer));
      state.transcript.refused = true;
      withholdResults(state);
      return endTurn(state, 'refusal');
    }
    case 'failed':
      if (report.badContent) {
        withholdResults(state);
        // It may have expired sooner than it said.
        delete state.transcript.container;
      }
      return endTurn(state, 'error', report.cause);
  }
}

function applyReply(state: State, turn: Turn, sent: Unread, report: ReplyReport): void {
  const { head, container, calls, waits, paused } = report;
  const { results, messages, upgrade } = state.transcript;
  const meanwhile = without(results, sent.results);
  state.transcript = {
    head,
    container,
    upgrade: sent.upgrade ? undefined : upgrade,
    results: [...meanwhile, ...waits.map((toolUseId) => ({ toolUseId, outcome: 'done', wait: true }) as const)],
    messages: without(messages, sent.messages),
  };
  for (const call of state.calls) call.running = 'sent';
  state.calls.push(
    ...calls.map((call) => ({ ...call, round: state.rounds.conversation, stage: { is: 'new' as const } })),
  );
  turn.paused = paused;
  turn.cuts = [];
  if (calls.length > 0 || paused) return;

  // Waiting ends the turn, and is answered whenever the next one begins. Claude is told once if nothing is open.
  if (waits.length > 0 && meanwhile.length === 0) {
    if (state.calls.length === 0 && !turn.waited) {
      turn.waited = true;
      return;
    }
    if (state.calls.length === 0) return endTurn(state, 'error', { message: 'Claude kept waiting with no call open.' });
    if (!report.hasText) {
      tellOutcomes(state);
      emit(state, { type: 'notice', kind: 'waiting' });
    }
  }
  endTurn(state, 'completed');
}

function without<T>(items: T[], others: T[]): T[] {
  return items.filter((item) => !others.includes(item));
}

function withholdResults({ transcript }: State): void {
  transcript.results = transcript.results.map((result) => ({ ...result, withheld: true }));
}
