import { workflowInfo } from '@temporalio/workflow';
import { local, persistent } from './activities';
import { applyAccount, type Account } from './budget';
import { Notifier } from './notifier';
import type { Entry, Snapshot, State } from './state';

/** Keeps a batch far below Temporal's payload limit. */
const BATCH_LENGTH = 150_000;

/** The workflow's bookkeeping, on its way to the store. Saving a batch twice, or late, does no harm. */
export interface Batch {
  /** Grows with each batch of a run. */
  revision: number;
  entries: Entry[];
  snapshot?: Snapshot;
  /** The revision of the one model call that may still write. */
  asking: number | null;
}

/** Gets events, verdicts and the snapshot into the store: inside an activity that runs anyway, when there is one. */
export class Journal {
  readonly notifier: Notifier;
  #revision = 0;
  #asking: number | null = null;
  #savedSnapshot: string;
  #riding: Entry[] = [];

  constructor(
    readonly conversationId: string,
    readonly state: State,
  ) {
    this.#savedSnapshot = JSON.stringify(this.#snapshot());
    this.notifier = new Notifier(conversationId);
  }

  /** Runs an activity that saves a batch before it does its own work. */
  async ride<T>(kind: 'ask' | 'run', activity: (batch: Batch) => Promise<T>): Promise<T> {
    while (this.#nextEntries().length < this.state.journal.length) await this.save();
    if (kind === 'ask') this.#asking = this.#nextRevision();
    const batch = this.#batch();
    this.#riding = batch.entries;
    try {
      const result = await activity(batch);
      this.#confirm(batch);
      return result;
    } finally {
      this.#riding = [];
      this.#asking = null;
    }
  }

  /** Saves the entries that no activity is carrying. */
  async flushEntries(): Promise<void> {
    while (this.state.journal.some((entry) => !this.#riding.includes(entry))) await this.save();
  }

  /** Saves until the store has it all. */
  async flush(): Promise<void> {
    while (this.state.journal.length > 0 || JSON.stringify(this.#snapshot()) !== this.#savedSnapshot) await this.save();
  }

  async save(): Promise<void> {
    const batch = this.#batch();
    const isRoutine = batch.entries.every(({ event }) => event?.type === 'message' || event?.type === 'turn_ended');
    const account = await (isRoutine ? local : persistent)('Save').save({ conversationId: this.conversationId, batch });
    this.#confirm(batch);
    this.apply(account);
  }

  apply(account: Account): void {
    applyAccount(this.state, account);
    this.notifier.start(account.outbox);
  }

  #batch(): Batch {
    const entries = this.#nextEntries();
    // The snapshot must not get ahead of the entries that led to it.
    const snapshot = entries.length === this.state.journal.length ? this.#snapshot() : undefined;
    this.#revision = this.#nextRevision();
    return { revision: this.#revision, entries, snapshot, asking: this.#asking };
  }

  /** A workflow task that was lost may have saved batches. Its retry has a longer history, and so outranks them. */
  #nextRevision(): number {
    return Math.max(this.#revision + 1, workflowInfo().historyLength * 1_000);
  }

  #nextEntries(): Entry[] {
    let length = 0;
    return this.state.journal.filter((entry) => (length += JSON.stringify(entry).length) <= BATCH_LENGTH);
  }

  #confirm({ revision, entries, snapshot }: Batch): void {
    this.state.journal = this.state.journal.filter((entry) => !entries.includes(entry));
    if (snapshot && revision === this.#revision) this.#savedSnapshot = JSON.stringify(snapshot);
    else this.#savedSnapshot = '';
  }

  #snapshot(): Snapshot {
    return JSON.parse(JSON.stringify({ ...this.state, journal: undefined })) as Snapshot;
  }
}
