import type { Pending } from './status';

export type InboxItem = Pending & {
  conversationId: string;
  agent: string;
  principalId: string;
  /** What would run, or what was sent: the approver's edit if there is one. */
  input: unknown;
  /** Claude's own input, if an approver has changed it. */
  originalInput?: unknown;
  /** What has been sent about it, and waits for a worker to judge it. */
  queued?: QueuedAnswer[];
  /** Pass it as `after` to get the items that follow. */
  cursor: string;
};

/** A decision, a withdrawal or a resolution that waits for a worker to judge it. */
export interface QueuedAnswer {
  answer: 'approve' | 'reject' | 'withdraw' | 'happened' | 'did_not_happen';
  by: string;
  /** The edit that comes with an approval. */
  input?: Record<string, unknown>;
}
