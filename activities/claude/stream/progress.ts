import { NO_USAGE, type Usage } from '../../../contract/budgets';
import { addUsage } from '../../../store/conversations/conversations';
import type { Delta } from '../../../store/events/deltas';
import { appendEvent, readEvents } from '../../../store/events/event-log';
import { isWorthFolding } from '../../../store/events/fold-deltas';
import type { Locked } from '../../../store/schema';

/** What a transaction has written, with the marks by which to tell later whether it was committed. */
interface Written {
  usage: Usage;
  textLength: number;
  /** The conversation's usage, as the transaction left it. */
  total?: string | null;
  deltaOffset?: number;
}

/** A reply's text and usage so far, and how much of each is stored. A failed write loses neither and repeats neither. */
export class Progress {
  /** What Claude has billed. */
  usage = NO_USAGE;
  /** The text that is not stored yet. Cutting it from the whole would copy the whole at every write. */
  newText = '';
  /** Counts what is new in `usage` towards the agent's daily caps, if it has any. */
  countSpending?: (locked: Locked, usage: Usage, counted: Usage) => Promise<void>;
  #storedUsage = NO_USAGE;
  #storedLength = 0;
  #unconfirmed: Written | undefined;
  #deltaCount = 0;

  constructor(private readonly replyId: string) {}

  get hasNewUsage(): boolean {
    return this.usage !== this.#storedUsage;
  }

  get isWorthFolding(): boolean {
    return isWorthFolding(this.#deltaCount, this.#storedLength + this.newText.length);
  }

  /** Writes the usage that is new, and with `showsText` the text. Call `confirm` once the transaction has committed. */
  async write(locked: Locked, showsText: boolean): Promise<void> {
    // A connection can break between a commit and its answer.
    if (this.#unconfirmed && (await this.#wasCommitted(locked, this.#unconfirmed))) this.confirm();
    this.#unconfirmed = undefined;

    const { usage, replyId } = this;
    const text = showsText ? this.newText : '';
    addUsage(locked, usage, this.#storedUsage);
    if (usage !== this.#storedUsage) await this.countSpending?.(locked, usage, this.#storedUsage);
    if (text) {
      locked.row.streaming_reply = replyId;
      await appendEvent(locked, { type: 'text_delta', replyId, text });
    }
    this.#unconfirmed = {
      usage,
      textLength: text.length,
      total: locked.row.usage,
      deltaOffset: text ? locked.row.last_offset : undefined,
    };
  }

  /** The new text, if nothing else is to be written or in doubt. Call `confirm` once it has been committed. */
  loneDelta(): Pick<Delta, 'event' | 'onWritten'> | undefined {
    if (this.hasNewUsage || this.#unconfirmed) return undefined;
    const { usage, replyId, newText: text } = this;
    return {
      event: { type: 'text_delta', replyId, text },
      onWritten: (deltaOffset) => (this.#unconfirmed = { usage, textLength: text.length, deltaOffset }),
    };
  }

  confirm(): void {
    if (!this.#unconfirmed) return;
    const { usage, textLength, deltaOffset } = this.#unconfirmed;
    if (deltaOffset) this.#deltaCount++;
    this.#storedUsage = usage;
    this.#storedLength += textLength;
    this.newText = this.newText.slice(textLength);
    this.#unconfirmed = undefined;
  }

  async #wasCommitted(locked: Locked, { total, deltaOffset }: Written): Promise<boolean> {
    if (deltaOffset === undefined) return locked.row.usage === total;
    const [event] = await readEvents(locked, deltaOffset - 1, 1);
    return event?.type === 'text_delta' && event.replyId === this.replyId;
  }
}
