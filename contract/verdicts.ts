/** What became of a decision, or of any other signal. */
export type Verdict =
  | 'accepted'
  | 'already_decided'
  | 'expired'
  | 'unknown_call'
  | 'not_allowed'
  | 'invalid_input'
  | 'too_early'
  | 'closed';

/** A signal returns nothing, so its verdict is left in the store for the sender to read. */
export interface SignalVerdict {
  signal: string;
  id: string;
  verdict: Verdict;
  /** What was wrong, with `invalid_input`. */
  problem?: string;
}
