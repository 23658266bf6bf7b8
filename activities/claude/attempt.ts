import { hash } from 'node:crypto';
import { ApplicationFailure, Context, log } from '@temporalio/activity';
import type { SaveInput } from '../../contract/activities';
import { growingDelay, poll } from '../../contract/retry';
import { UnknownConversationError } from '../../store/errors';
import { discardStreamingReply } from '../../store/events/event-log';
import type { ConversationRow, FenceRow, Locked, Scope } from '../../store/schema';
import type { Store } from '../../store/store';
import { currentRun, fencedWrite, superseded } from '../journal/fence';
import { saveBatch } from '../journal/save';
import type { Now } from '../now';
import type { Services } from '../services';
import { Progress } from './stream/progress';

/** PostgreSQL's and SQLite's codes for a value that is invalid, missing, a duplicate or too large. */
const BAD_VALUE = /^(22...|54...|23502|23505|SQLITE_TOOBIG|SQLITE_CONSTRAINT_(NOTNULL|PRIMARYKEY|UNIQUE))$/;

export const roundIdOf = (step: number) => `${hash('sha256', currentRun().runId, 'base64url').slice(0, 10)}.${step}`;

/** One attempt at one round, and its right to write. A retry, an interrupt or a newer run takes that right away. */
export class Attempt {
  readonly scope: Scope;
  /** The same for every attempt at the round. */
  readonly roundId: string;
  readonly replyId: string;
  readonly progress: Progress;
  /** Nothing is streamed, and a reply's text becomes a draft. */
  isInReview = false;
  /** Kept here because `appendDelta` calls `mayWrite` outside this activity's context. */
  readonly #runId = currentRun().runId;

  private constructor(
    private readonly store: Store,
    readonly now: Now,
    /** The conversation as this attempt last saw it. */
    public row: ConversationRow,
    private readonly step: number,
    private readonly number: number,
  ) {
    this.scope = store.scope(row.id);
    this.roundId = roundIdOf(step);
    this.replyId = `${this.roundId}.${number}`;
    this.progress = new Progress(this.replyId);
  }

  static begin(services: Services, { conversationId, batch }: SaveInput): Promise<Attempt> {
    const number = Context.current().info.attempt;
    return fencedWrite(services.store, conversationId, async (locked) => {
      const { row } = locked;
      await saveBatch(services, locked, batch);
      if (row.asking_step !== batch.revision || row.asking_attempt > number) throw superseded('model call');
      row.asking_attempt = number;
      await discardStreamingReply(locked);
      return new Attempt(services.store, services.now, row, batch.revision, number);
    });
  }

  /**
   * Shows new text and runs `work`, again and again until the store takes it or the activity is cancelled. What
   * Claude has sent is paid for, and a retry of the activity would pay for it again. `isRepeat` tells `work` that an
   * earlier try may have been committed.
   */
  async writeUntilStored<T>(work: (locked: Locked, isRepeat: boolean) => Promise<T>): Promise<T> {
    const signal = Context.current().cancellationSignal;
    const write = (tries: number) => this.#tryWrite((locked) => work(locked, tries > 1));
    const written = await poll(write, { delayMs: growingDelay(100, 2_000), signal });
    if (!written) throw signal.reason;
    return written.result;
  }

  /** Stores new text and usage. If the store does not take them, gives false, and they wait for the next write. */
  async flush(): Promise<boolean> {
    if (!this.progress.newText && !this.progress.hasNewUsage) return true;
    return (await this.#tryAppendDelta()) || (await this.#tryWrite(() => Promise.resolve())) !== undefined;
  }

  /** Adds text alone, in a commit that many replies share. If that fails, `flush` makes an ordinary write. */
  async #tryAppendDelta(): Promise<boolean> {
    const delta = this.progress.loneDelta();
    if (!delta) return false;
    const isAppended = await this.store
      .appendDelta({ ...delta, conversationId: this.scope.id, mayWrite: (row) => this.#mayWrite(row) })
      .catch(() => false);
    if (isAppended) this.progress.confirm();
    return isAppended;
  }

  #mayWrite({ run_id, asking_step, asking_attempt }: FenceRow): boolean {
    return run_id === this.#runId && asking_step === this.step && asking_attempt === this.number;
  }

  /** Gives `undefined` if the store is unavailable. */
  async #tryWrite<T>(work: (locked: Locked) => Promise<T>): Promise<{ result: T } | undefined> {
    try {
      return await this.#write(work);
    } catch (error) {
      if (storeFailureOf(error) !== 'unavailable') throw error;
      log.warn("Claude's reply could not be stored, and is kept for another try", { error });
      // A full disk may still take a change in place.
      if (this.progress.hasNewUsage) await this.#writeUsage().catch(() => undefined);
      return undefined;
    }
  }

  /** Runs `work` only if this attempt may still write. Usage is recorded either way: it has been paid for. */
  async #write<T>(work: (locked: Locked) => Promise<T>): Promise<{ result: T }> {
    const written = await this.store.write(this.scope.id, async (locked) => {
      this.row = locked.row;
      const mayWrite = this.#mayWrite(locked.row);
      await this.progress.write(locked, mayWrite);
      return mayWrite ? { result: await work(locked) } : undefined;
    });
    this.progress.confirm();
    if (!written) throw superseded('model call');
    return written;
  }

  async #writeUsage(): Promise<void> {
    await this.store.write(this.scope.id, (locked) => this.progress.write(locked, false));
    this.progress.confirm();
  }
}

/**
 * Why a write failed. `not_wanted`: the round was given up, or the conversation erased. `unstorable`: the fault is in
 * what was written. Everything else, from a lost connection to a full disk, is `unavailable` and may pass.
 */
export function storeFailureOf(error: unknown): 'not_wanted' | 'unstorable' | 'unavailable' {
  if (error instanceof ApplicationFailure || error instanceof UnknownConversationError) return 'not_wanted';
  const { name, code = '' } = Object(error) as NodeJS.ErrnoException;
  return name === 'RangeError' || name === 'TypeError' || BAD_VALUE.test(code) ? 'unstorable' : 'unavailable';
}
