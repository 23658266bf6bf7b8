import type { Signal } from './signals';
import type { Snapshot } from './state';

export interface ConversationInput {
  conversationId: string;
  /** From the previous run, across continue-as-new. */
  carried?: Carried;
}

export interface Carried {
  state: Snapshot;
  /** The signals that have yet to be judged. */
  inbox: SignalQueue;
  /** Whether the `notify` hook had yet to hear of something. */
  notifying: boolean;
}

export interface SignalQueue {
  signals: Signal[];
  /** The signals most recently taken, as `name:id`. */
  seen: string[];
}
