import type { ConversationEvent } from '../../../client';
import type { StaffShown } from '../../../contract/customer-events';

/** Customers are sent only some events, and only some of their fields. See `eventForCustomer`. */
export type ShownEvent = ConversationEvent & StaffShown;
export type EventOf<Type> = Extract<ShownEvent, { type: Type }>;

export interface Speech {
  kind: 'speech';
  from: 'customer' | 'agent' | 'staff';
  text: string;
  name?: string;
  files?: EventOf<'message'>['files'];
  citations?: EventOf<'reply'>['citations'];
}

export interface Call {
  kind: 'call';
  tool: string;
  /** What would run, or was sent. */
  input?: unknown;
  /** Claude's own input, if an approver has changed it. */
  originalInput?: unknown;
  progress: EventOf<'tool_finished'>['outcome'] | 'running' | 'waiting' | 'approved' | 'unknown';
  /** What people were last asked about it. */
  request?: EventOf<'approval_requested'>;
  /** How it really ended, after it had been given up as unknown. */
  lateOutcome?: EventOf<'late_finish'>['outcome'];
}

/** What only staff are sent: text that the customer has not seen. */
export interface Note {
  kind: 'note';
  title: string;
  text: string;
  reason?: string;
}

export type Item = (Speech | Call | Note | { kind: 'aside'; text: string }) & { at: string };

/** By `toolUseId`, as they stood before the event in hand. */
export type Calls = Map<string, Call & { at: string }>;

export type NameOf = (id: string) => string;

export const line = (...parts: unknown[]) => parts.filter(Boolean).join(' · ');
