import type { CustomerStatus, Decision } from '../../client/fetch';
import { isCall, mapParts, type CallPart, type HoldlineMessage } from './message';

interface Answer {
  approved: boolean;
  reason?: string;
}

/** The customer's answers to confirmations. No event tells a customer of one, so they are laid over the messages. */
export class Answers {
  readonly #given = new Map<string, Answer>();
  /** Still on the screen as answered, and not to be sent again for that. */
  readonly #failed = new Set<string>();

  /** Those that `addToolApprovalResponse` has put in the messages, and that have not been taken. */
  newIn(messages: HoldlineMessage[]): Extract<CallPart, { state: 'approval-responded' }>[] {
    return callsIn(messages)
      .filter((part) => part.state === 'approval-responded')
      .filter(({ approval }) => !this.#given.has(approval.id));
  }

  /** Gives each new answer once, as a decision on the request that was shown. */
  take(messages: HoldlineMessage[]): { decision: Decision; undo: () => void }[] {
    return this.newIn(messages).map(({ toolCallId, input, approval: { id, approved, reason } }) => {
      this.#given.set(id, { approved, reason });
      // A plain request counts as version 1.
      const version = input.request?.version ?? 1;
      return {
        decision: {
          toolUseId: toolCallId,
          decision: approved ? 'approve' : 'reject',
          reason: reason || undefined,
          version,
        },
        undo: () => this.#failed.add(id),
      };
    });
  }

  /** Learns of those that were given in another tab, or before a reload. */
  learn(messages: HoldlineMessage[], { offset, approved, pending }: CustomerStatus): void {
    for (const part of callsIn(messages)) {
      if (part.state !== 'approval-requested' || (part.input.request?.offset ?? 0) > offset) continue;
      const isThis = ({ toolUseId }: { toolUseId: string }) => toolUseId === part.toolCallId;
      const answer = approved.some(isThis) ? 'approve' : pending.find(isThis)?.queued?.[0]?.answer;
      if (answer) this.#given.set(part.approval.id, { approved: answer === 'approve' });
    }
  }

  showIn(messages: HoldlineMessage[]): HoldlineMessage[] {
    for (const id of this.#failed) this.#given.delete(id);
    this.#failed.clear();
    return mapParts(messages, (part) => {
      if (!isCall(part) || part.state !== 'approval-requested') return part;
      const { id } = part.approval;
      const answer = this.#given.get(id);
      return answer ? { ...part, state: 'approval-responded', approval: { id, ...answer } } : part;
    });
  }
}

const callsIn = (messages: HoldlineMessage[]) => messages.flatMap(({ parts }) => parts.filter(isCall));
