import type { Ending } from './endings';

/** Who the caller is. */
export interface Me {
  id: string;
  name?: string;
  tenant?: string;
  roles: string[];
  /** The agents that they may start a conversation with. */
  agents: string[];
  /** For staff only. */
  temporalUiUrl?: string;
}

export interface Page<Item> {
  items: Item[];
  /** Pass it as `after` to get the next page. Null on the last. */
  next: string | null;
}

export interface PageQuery {
  /** 1 to 200. Default: 50. */
  limit?: number;
  after?: string;
}

export interface ConversationQuery extends PageQuery {
  only?: 'mine' | 'handed_off';
}

export interface ApprovalQuery extends PageQuery {
  /** A principal's id. Gives all that is open for them, their own confirmations too. */
  customer?: string;
}

export interface DecisionBody {
  decision: 'approve' | 'reject';
  /** Claude reads it, and the customer may be told it. */
  reason?: string;
  /** For staff only. */
  note?: string;
  /** Runs in place of the input that Claude gave. */
  input?: Record<string, unknown>;
  /** Of the request that was shown. If it has changed since, the verdict is `changed`. */
  version?: number;
}

export interface ResolutionBody {
  happened: boolean;
  note?: string;
}

export interface NewsBody {
  /** News with an id that the conversation has had is dropped. */
  id: string;
  text: string;
  /** With false it starts no turn. */
  wake?: boolean;
  /** When to deliver it, in ISO 8601 with an offset. */
  at?: string;
}

/** Has exactly one of its fields. */
export interface CompletionBody {
  result?: unknown;
  /** Promises that nothing was changed. */
  error?: string;
  /** It has ended, and a person has to find out how. */
  unknown?: true;
}

export interface ClosingBody {
  outcome: Ending;
  /** For staff only. */
  note?: string;
}

export interface RatingBody {
  /** A whole number from 1 to 5. */
  score: number;
  comment?: string;
}
