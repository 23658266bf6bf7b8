import { hash } from 'node:crypto';
import { Context } from '@temporalio/activity';
import type { SaveInput } from '../../contract/activities';
import { NO_USAGE } from '../../contract/budgets';
import { addUsage } from '../../store/conversations';
import { appendEvent, discardStreamingReply } from '../../store/event-log';
import type { ConversationRow, Locked, Scope } from '../../store/schema';
import type { Store } from '../../store/store';
import { currentRun, fencedWrite, superseded } from '../fence';
import { saveBatch } from '../save';
import type { Services } from '../services';

export const roundIdOf = (step: number) => `${hash('sha256', currentRun().runId, 'base64url').slice(0, 10)}.${step}`;

/** One attempt at one round, and its right to write. A retry, an interrupt or a newer run takes that right away. */
export class Attempt {
  readonly scope: Scope;
  /** The same for every attempt at the round. */
  readonly roundId: string;
  readonly replyId: string;
  /** What Claude has billed so far. */
  usage = NO_USAGE;
  #savedUsage = NO_USAGE;
  /** Text that readers have yet to get. */
  unshown = '';

  private constructor(
    private readonly store: Store,
    /** The conversation as this attempt last saw it. */
    public row: ConversationRow,
    private readonly step: number,
    private readonly number: number,
  ) {
    this.scope = store.scope(row.id);
    this.roundId = roundIdOf(step);
    this.replyId = `${this.roundId}.${number}`;
  }

  static begin(services: Services, { conversationId, batch }: SaveInput): Promise<Attempt> {
    const number = Context.current().info.attempt;
    return fencedWrite(services.store, conversationId, async (locked) => {
      const { row } = locked;
      await saveBatch(services, locked, batch);
      if (row.asking_step !== batch.revision || row.asking_attempt > number) throw superseded('model call');
      row.asking_attempt = number;
      await discardStreamingReply(locked);
      return new Attempt(services.store, row, batch.revision, number);
    });
  }

  /** Shows new text and runs `work`, if this attempt still has the right. Usage is recorded either way: it has been paid for. */
  async write<T>(work: (locked: Locked) => Promise<T>): Promise<T> {
    const { usage, unshown: text, replyId } = this;
    this.unshown = '';
    const written = await this.store.write(this.scope.id, async (locked) => {
      const { row } = locked;
      addUsage(locked, usage, this.#savedUsage);
      this.row = row;
      if (row.run_id !== currentRun().runId || row.asking_step !== this.step || row.asking_attempt !== this.number)
        return undefined;
      if (text) {
        row.streaming_reply = replyId;
        await appendEvent(locked, { type: 'text_delta', replyId, text });
      }
      return { result: await work(locked) };
    });
    this.#savedUsage = usage;
    if (!written) throw superseded('model call');
    return written.result;
  }

  async flush(): Promise<void> {
    if (this.unshown || this.usage !== this.#savedUsage) await this.write(() => Promise.resolve());
  }
}
