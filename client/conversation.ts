import { randomUUID } from 'node:crypto';
import { NO_USAGE } from '../contract/budgets';
import type { ConversationEvent, EventBody } from '../contract/events';
import { parsePayload, type Payload, type SignalName } from '../contract/signals';
import type { Status } from '../contract/status';
import type { Verdict } from '../contract/verdicts';
import { initialState } from '../workflows/rules/state';
import { statusOf } from '../workflows/rules/status';
import { readConversation } from '../store/conversations';
import { appendEvent, readEvents } from '../store/event-log';
import { listPending, type InboxItem } from '../store/pending';
import { findSignal, saveSignal, unjudgedSignals } from '../store/signals';
import type { ConversationRow } from '../store/schema';
import type { Store } from '../store/store';
import { noteRun } from './erase';
import { ClosedError, InvalidInputError } from './errors';
import { readRecord } from './export';
import { workflowIdOf, type Workflows } from './workflows';

export type Decision = Payload<'approval'>;
export type Resolution = Payload<'resolution'>;

export interface Ruling {
  /** `queued`: Temporal has it, but no worker has answered yet. It will be judged when one does. */
  verdict: Verdict | 'queued';
  /** What was wrong, with `invalid_input`. */
  problem?: string;
}

export interface ConversationStatus extends Omit<Status, 'pending'> {
  agent: string;
  principalId: string;
  pending: InboxItem[];
  /** The newest event that this status takes into account. */
  offset: number;
}

interface VerdictOptions {
  /** Milliseconds to wait for a worker's verdict. Default: 5000. */
  timeout?: number;
}

const PAGE = 200;

export class Conversation {
  readonly workflowId: string;
  readonly #store: Store;
  readonly #workflows: Workflows;

  constructor(
    readonly id: string,
    store: Store,
    workflows: Workflows,
  ) {
    this.workflowId = workflowIdOf(id);
    this.#store = store;
    this.#workflows = workflows;
  }

  /** Resolves once the message is durable, whether or not a worker runs. A second message with the same id is dropped. */
  async send(text: string, { id = randomUUID() }: { id?: string } = {}): Promise<{ id: string }> {
    const parsed = parsePayload('message', { id, text });
    if ('problem' in parsed) throw new InvalidInputError(`The message was not sent: ${parsed.problem}.`);
    await this.#signal('message', parsed.payload, { type: 'message', id, text });
    return { id };
  }

  async decide(decision: Decision, options: VerdictOptions = {}): Promise<Ruling> {
    return this.#ask('approval', decision, options);
  }

  /** Says whether a write with an unknown outcome happened. */
  resolve(resolution: Resolution, options: VerdictOptions = {}): Promise<Ruling> {
    return this.#ask('resolution', resolution, options);
  }

  /** Takes a waiting request back, for the customer. */
  withdraw(withdrawal: Payload<'withdrawal'>, options: VerdictOptions = {}): Promise<Ruling> {
    return this.#ask('withdrawal', withdrawal, options);
  }

  /** Silences the agent until `handBack`. Waiting calls stay open. */
  takeOver(takeover: Payload<'takeover'>, options: VerdictOptions = {}): Promise<Ruling> {
    return this.#ask('takeover', takeover, options);
  }

  /** Writes to the customer as a member of staff, taking over if need be. */
  reply(message: Payload<'staff_message'>, options: VerdictOptions = {}): Promise<Ruling> {
    return this.#ask('staff_message', message, options);
  }

  /** Gives the conversation back to the agent, which reads what was said, and the note. */
  handBack(handback: Payload<'handback'>, options: VerdictOptions = {}): Promise<Ruling> {
    return this.#ask('handback', handback, options);
  }

  raiseBudget(raise: Payload<'budget'>, options: VerdictOptions = {}): Promise<Ruling> {
    return this.#ask('budget', raise, options);
  }

  /** Stops the turn under way. A write that was approved or has started is seen through. */
  interrupt(): Promise<void> {
    return this.#signal('interrupt', { id: randomUUID() });
  }

  /** Moves the conversation to the agent's current prompt and tools, from its next turn on. */
  upgrade(): Promise<void> {
    return this.#signal('upgrade', { id: randomUUID() });
  }

  async status(): Promise<ConversationStatus> {
    const scope = this.#store.scope(this.id);
    for (;;) {
      // Read in this order, a signal is seen either as unjudged or in the status that it led to.
      const unjudged = await unjudgedSignals(scope);
      const row = await readConversation(scope);
      const pending = await listPending(scope.db, { conversationId: this.id });
      const status = savedStatus(row);
      if (row.status !== (await readConversation(scope)).status) continue;
      const state = unjudged.length > 0 ? 'working' : status.state;
      const queued = status.queued + unjudged.filter(({ signal }) => signal === 'message').length;
      return {
        ...status,
        state,
        queued,
        pending,
        agent: row.agent,
        principalId: row.principal_id,
        offset: row.last_offset,
      };
    }
  }

  /** Waits until the state is no longer `working`. */
  async settled({ signal }: { signal?: AbortSignal } = {}): Promise<ConversationStatus> {
    const look = async () => {
      const status = await this.status();
      return status.state === 'working' ? undefined : status;
    };
    const status = await this.#store.waitFor(this.id, look, signal);
    if (status) return status;
    throw new Error(`Conversation ${this.id} is still working.`, { cause: signal?.reason });
  }

  /** The events after the given offset. Waits for new ones, unless `follow` is false, until `signal` aborts. */
  async *events({
    after = 0,
    follow = true,
    signal,
  }: { after?: number; follow?: boolean; signal?: AbortSignal } = {}): AsyncGenerator<ConversationEvent, void> {
    if (!Number.isInteger(after) || after < 0)
      throw new InvalidInputError('"after" must be the offset of an event, or 0.');
    const scope = this.#store.scope(this.id);
    const look = async () => {
      if ((await readConversation(scope)).last_offset <= after) return undefined;
      return readEvents(scope, after, PAGE);
    };
    for (let page; (page = await (follow ? this.#store.waitFor(this.id, look, signal) : look()));) {
      yield* page;
      after += page.length;
    }
  }

  /** All that the store holds of the conversation, as plain data. */
  async export() {
    const status = await this.status();
    const events: ConversationEvent[] = [];
    for await (const event of this.events({ follow: false })) events.push(event);
    return {
      id: this.id,
      workflowId: this.workflowId,
      ...status,
      ...(await readRecord(this.#store.scope(this.id))),
      events,
    };
  }

  async #ask(name: SignalName, raw: unknown, { timeout = 5_000 }: VerdictOptions): Promise<Ruling> {
    const parsed = parsePayload(name, raw);
    if ('problem' in parsed) return { verdict: 'invalid_input', problem: parsed.problem };
    const { id = randomUUID() } = parsed.payload;
    if (await this.#isPastDeadline(name, id, parsed.payload)) return { verdict: 'expired' };
    await this.#signal(name, { ...parsed.payload, id });

    const look = async (): Promise<Ruling | undefined> => {
      const { verdict, problem } = (await findSignal(this.#store.scope(this.id), name, id)) ?? {};
      return verdict ? { verdict, ...(problem && { problem }) } : undefined;
    };
    return (await this.#store.waitFor(this.id, look, AbortSignal.timeout(timeout))) ?? { verdict: 'queued' };
  }

  /** A workflow cannot tell when a signal was sent, so a decision that is late while no worker runs is stopped here. */
  async #isPastDeadline(name: SignalName, id: string, payload: object): Promise<boolean> {
    if (!('decision' in payload && 'toolUseId' in payload) || (await findSignal(this.#store.scope(this.id), name, id)))
      return false;
    const [call] = await listPending(this.#store.db, { conversationId: this.id, toolUseId: String(payload.toolUseId) });
    return call?.kind === 'approval' && Date.parse(call.expiresAt) <= Date.now();
  }

  /** The signal is what counts. The receipt and the event only let readers see it before a worker has. */
  async #signal(signal: SignalName, payload: { id: string }, event?: EventBody): Promise<void> {
    const scope = this.#store.scope(this.id);
    const row = await readConversation(scope);
    if (await findSignal(scope, signal, payload.id)) return;
    if (signal === 'message' && savedStatus(row).state === 'closed')
      throw new ClosedError(`Conversation ${this.id} is closed. Start a new one.`);
    const run_id = await this.#workflows.signal(this.id, signal, payload);
    await noteRun(this.#store, this.#workflows, this.id, run_id, async (locked) => {
      if (event) await appendEvent(locked, event);
      await saveSignal(locked, {
        signal,
        id: payload.id,
        verdict: null,
        run_id,
        payload: event ? null : JSON.stringify(payload),
      });
    });
  }
}

export function savedStatus(row: ConversationRow): Status {
  return row.status ? (JSON.parse(row.status) as Status) : statusOf(initialState(row.principal_id, NO_USAGE));
}
