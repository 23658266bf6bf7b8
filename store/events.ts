/** How a call ended. */
export type Outcome = 'done' | 'failed' | 'repeated' | 'rejected' | 'expired' | 'interrupted';

/** What became of a decision, or of any other signal. */
export type Verdict =
  'accepted' | 'already_decided' | 'expired' | 'unknown_call' | 'not_allowed' | 'invalid_input' | 'too_early';

export type TurnEnding = 'completed' | 'budget' | 'error' | 'refusal' | 'interrupted';

export interface Citation {
  title: string;
  url?: string;
}

/** For the operator: why Claude did not answer. */
export interface Cause {
  message: string;
  status?: number;
  requestId?: string;
}

interface AboutCall {
  toolUseId: string;
  tool: string;
}

export type EventBody =
  | { type: 'message'; id: string; text: string }
  | { type: 'text_delta'; replyId: string; text: string }
  /** The whole text of the deltas that came before it. */
  | { type: 'reply'; replyId: string; text: string; citations: Citation[] }
  /** The deltas with this id belong to an attempt that was given up. Take them off the screen. */
  | { type: 'reply_discarded'; replyId: string }
  | { type: 'reply_delayed'; cause: Cause }
  | { type: 'notice'; kind: string; text: string; toolUseId?: string }
  | ({ type: 'tool_called'; input: unknown } & AboutCall)
  | ({ type: 'tool_finished'; outcome: Outcome } & AboutCall)
  | ({
      type: 'approval_requested';
      from: 'staff' | 'customer';
      summary: string;
      input: unknown;
      expiresAt: string;
    } & AboutCall)
  | {
      type: 'decision';
      id: string;
      toolUseId: string;
      decision: 'approve' | 'reject';
      by: string;
      verdict: Verdict;
      reason?: string;
      note?: string;
      input?: unknown;
      problem?: string;
    }
  | ({ type: 'outcome_unknown' } & AboutCall)
  | {
      type: 'resolution';
      id: string;
      toolUseId: string;
      happened: boolean;
      by: string;
      verdict: Verdict;
      note?: string;
    }
  /** A write that had been given up as unknown came back with an answer. */
  | ({ type: 'late_finish'; outcome: 'done' | 'failed' } & AboutCall)
  | { type: 'signal_ignored'; id: string; signal: string; problem: string }
  | { type: 'turn_ended'; reason: TurnEnding; cause?: Cause };

/** Offsets start at 1 and have no gaps. */
export type ConversationEvent = EventBody & { offset: number; at: string };
