import type { Budget } from '../agent/define-agent';
import type { NoticeKind } from '../agent/notices';
import type { EventBody, Outcome } from '../store/events';
import type { Receipt } from '../store/receipts';
import type { Handoff, Limits, Usage } from '../store/status';

/** All that the workflow knows. It holds ids and counts; the content that they point to is in the store. */
export interface State {
  version: 1;
  principalId: string;
  /** Learnt from activity results, so null at first. */
  settings: Settings | null;
  transcript: Transcript;
  /** The messages that wait for a turn, by the keys of their events. */
  queue: string[];
  turn: Turn | null;
  turns: number;
  /** Open calls, in the order that Claude made them. */
  calls: Call[];
  /** Closed writes that belong to the turn under way, or to the next. */
  writes: ClosedWrite[];
  closed: boolean;
  /** The last turn was cut short by staff or by a budget. */
  owesAnswer: boolean;
  handoff: Handoff | null;
  /** Limits that staff have raised above the agent's. */
  raised: Limits;
  rounds: { turn: number; conversation: number };
  usage: { total: Usage; beforeTurn: Usage };
  /** What the store has not confirmed yet. */
  journal: Entry[];
}

export type Snapshot = Omit<State, 'journal'>;

export interface Settings {
  budget: Budget;
  idleTimeout: number;
  historyLimit: number;
  /** Absent while the namespace lacks Holdline's search attributes. */
  labels?: { agent: string; principal: string };
}

/** The chain only grows by whole rounds that succeeded. Until one does, what Claude has yet to read waits here. */
export interface Transcript {
  head: string | null;
  results: Result[];
  messages: string[];
  /** Freeze the agent's current prompt and tools in the next round. */
  upgrade?: true;
  /** Claude has refused what is unread here. */
  refused?: true;
  container?: { id: string; expiresAt: string };
}

/** What a round adds to the transcript. */
export interface Unread extends Transcript {
  /** The open calls that Claude has yet to be told are still running. */
  running: string[];
  hasOpenCall: boolean;
}

export interface Turn {
  /** The transcript without this turn, to go back to after a refusal. Absent if it held open calls or staff's words. */
  before?: Transcript;
  /** Why the last replies, in a row, were cut short. */
  cuts: Cut[];
  /** When it began, moved on by the time that it has spent waiting for people. */
  since: number;
  /** The last reply is unfinished, and goes back to Claude with nothing after it. */
  paused?: boolean;
  /** Claude has called `wait` with nothing to wait for. */
  waited?: true;
  /** The turn ends for this reason as soon as its started writes have. */
  stopping?: 'interrupted' | 'handoff';
}

export type Cut = 'max_tokens' | 'schema_enforcement_failed' | 'model_context_window_exceeded';

export interface Call {
  toolUseId: string;
  tool: string;
  /** The round whose reply made the call. */
  round: number;
  stage: Stage;
  /** Whether the API lets the talk go on while this call is open. */
  isAsync: boolean;
  /** The talk has gone on. Claude is told once that the call is still running. */
  running?: 'due' | 'sent';
  write?: Write;
  approval?: Approval;
}

/** Two writes with one fingerprint have the same tool and input. A repeatable tool's writes have none. */
export interface Write {
  fingerprint?: string;
  /** The fingerprint of the approver's edit. */
  edited?: string;
}

export type Stage =
  | { is: 'new' }
  | { is: 'waiting'; gate: Gate; since: number; reminded?: true }
  | { is: 'ready' }
  | { is: 'running' }
  /** Its activity is lost. The ledger has to say what happened. */
  | { is: 'lost' }
  /** The ledger and `reconcile` are asked once more at `settledAt`, when the tool's timeout has passed. */
  | { is: 'unknown'; since: number; settledAt: number; recheck: 'later' | 'now' | 'done' };

export interface Gate {
  from: 'staff' | 'customer';
  role?: string;
  summary: string;
  remindAfter?: number;
  expiresAfter: number;
}

export interface Approval {
  from: Gate['from'];
  role?: string;
  reason?: string;
  input?: Record<string, unknown>;
}

export interface Result {
  toolUseId: string;
  outcome: Outcome;
  /** The approver's words, with whose they are. */
  reason?: string;
  /** The earlier call that this one repeats. */
  twin?: string;
  /** Claude refused a request that held this result's content, so only the outcome is sent. */
  withheld?: true;
  /** No turn is waiting for this result, so it prompts one. */
  late?: boolean;
  /** Answers a call to Claude's `wait` tool. */
  wait?: true;
}

interface ClosedWrite extends Write {
  toolUseId: string;
  tool: string;
  outcome: Outcome;
  /** Whether the customer has heard the outcome, from Claude or from a notice. */
  told: boolean;
}

/** An event, less the parts that the activity which stores it fills in. */
export type Draft =
  | Exclude<EventBody, { type: 'notice' | 'approval_requested' }>
  | Omit<Extract<EventBody, { type: 'approval_requested' }>, 'input'>
  | { type: 'notice'; kind: NoticeKind; toolUseId?: string; tool?: string };

export interface Entry {
  turn: number;
  event?: Draft;
  receipt?: Receipt;
  /** How long the turn took, with the event that ends it. */
  took?: number;
}

export function emit(state: State, event: Draft): void {
  state.journal.push({ turn: state.turns, event });
}

export function initialState(principalId: string, usage: Usage): State {
  return {
    version: 1,
    principalId,
    settings: null,
    transcript: { head: null, results: [], messages: [] },
    queue: [],
    turn: null,
    turns: 0,
    calls: [],
    writes: [],
    closed: false,
    owesAnswer: false,
    handoff: null,
    raised: {},
    rounds: { turn: 0, conversation: 0 },
    usage: { total: usage, beforeTurn: usage },
    journal: [],
  };
}
