import { randomUUID } from 'node:crypto';
import { types } from 'node:util';
import { z } from 'zod';
import type { ConversationStatus } from '../contract/conversations';
import type { ConversationEvent } from '../contract/events';
import type { PrincipalAttributes } from '../contract/principal';
import type { Payload, SignalName } from '../contract/signals';
import type { Ruling } from '../contract/verdicts';
import { workflowIdOf } from '../contract/workflow';
import { takesFiles } from '../store/agents';
import { readConversation } from '../store/conversations';
import type { Store } from '../store/store';
import { askForVerdict } from './ask-for-verdict';
import type { Deployment } from './deployment';
import { readRecord } from './export';
import { fetchFile, type StoredFile } from './files/fetch-file';
import type { FileInput } from './files/prepare-files';
import * as schemas from './input-schemas';
import { parseInput } from './parse-input';
import type { QueueLimit } from './queue-limit';
import { sendMessage } from './send-message';
import { sendSignal } from './send-signal';
import { readStatus } from './status';
import { readInputSchema } from './tool-schema';
import { misspeltAgent } from './unknown-agent';
import { sendUpgrade } from './upgrade-all';

export type Decision = Payload<'approval'> & {
  /** Gives the sender every role. */
  operator?: boolean;
};
export type Resolution = Payload<'resolution'>;
export type News = Omit<Payload<'inform'>, 'at'> & { at?: Date | string };
export type Completion = Payload<'completion'>;

interface VerdictOptions {
  /** Milliseconds to wait for a worker's verdict. Default: 5000. */
  timeout?: number;
}

/** A misspelt agent writes nothing, so nothing in the store would end the wait. */
const LOOK_AGAIN_MS = 2_000;

export class Conversation {
  readonly workflowId: string;
  readonly #store: Store;
  readonly #deployment: Deployment;
  readonly #queueLimit: QueueLimit;

  constructor(
    readonly id: string,
    deployment: Deployment,
    queueLimit: QueueLimit,
  ) {
    this.workflowId = workflowIdOf(id);
    this.#store = deployment.store;
    this.#deployment = deployment;
    this.#queueLimit = queueLimit;
  }

  /** Resolves once the message is durable, whether or not a worker runs. A retry with the same id counts once. */
  async send(text: string, options: { id?: string; files?: FileInput[] } = {}): Promise<{ id: string }> {
    const { id, files = [] } = parseInput(schemas.sendOptions, options, 'The message was not sent: ');
    return { id: await sendMessage(this.#deployment, this.#queueLimit, this.id, { id, text, files }) };
  }

  /** Whether the agent has `attachments`. */
  async takesFiles(): Promise<boolean> {
    return takesFiles(this.#store.db, (await readConversation(this.#store.scope(this.id))).agent);
  }

  /** A file that a `message` event names, with its bytes. */
  async file(id: string): Promise<StoredFile | undefined> {
    return fetchFile(this.#store.scope(this.id), parseInput(schemas.fileId, id, "A file's id is text: "));
  }

  /** The JSON Schema of a call's input, from which to build a form for an edit. */
  async inputSchema(toolUseId: string): Promise<Record<string, unknown> | undefined> {
    const id = parseInput(z.string(), toolUseId, "A call's id is text: ");
    return schemas.isStorable(id) ? readInputSchema(this.#store.scope(this.id), id) : undefined;
  }

  /** Approves or rejects a waiting call, with the `roles` of the person who decides. */
  async decide(decision: Decision, options: VerdictOptions = {}): Promise<Ruling> {
    const { operator = false, roles = [], ...rest } = { ...decision };
    if (typeof operator !== 'boolean') return { verdict: 'invalid_input', problem: 'operator must be true or false' };
    // To the workflow, a decision without roles is an operator's.
    return this.#ask('approval', operator ? rest : { ...rest, roles }, options);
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

  /** Tells the agent news from your backend, once for each `id`. With `at` it is a follow-up, delivered then. */
  async inform(news: News, options: VerdictOptions = {}): Promise<Ruling> {
    // An invalid date gives null, which is refused.
    return this.#ask('inform', types.isDate(news.at) ? { ...news, at: news.at.toJSON() } : news, options);
  }

  cancelFollowUp(cancellation: Payload<'follow_up_cancellation'>, options: VerdictOptions = {}): Promise<Ruling> {
    return this.#ask('follow_up_cancellation', cancellation, options);
  }

  /** Merges attributes into the principal that tools and hooks see. Its id cannot change. */
  async updatePrincipal(
    attributes: PrincipalAttributes,
    options: VerdictOptions & { id?: string } = {},
  ): Promise<Ruling> {
    return this.#ask('principal_update', { attributes, id: options.id }, options);
  }

  /** Ends a call whose tool has returned `later()`. An `error` promises that nothing was changed. */
  complete(completion: Completion, options: VerdictOptions = {}): Promise<Ruling> {
    return this.#ask('completion', completion, options);
  }

  /**
   * Ends the conversation for good, and records how. Waiting requests are dropped, and the customer is told. A write
   * that was approved or has started is seen through. A later `send` throws `ClosedError`.
   */
  close(closing: Payload<'close'>, options: VerdictOptions = {}): Promise<Ruling> {
    return this.#ask('close', closing, options);
  }

  /** Records the customer's score, from 1 to 5, also after closing. A later rating replaces it. */
  rate(rating: Payload<'rating'>, options: VerdictOptions = {}): Promise<Ruling> {
    return this.#ask('rating', rating, options);
  }

  /** Stops the turn under way. A write that was approved or has started is seen through. */
  interrupt(): Promise<void> {
    return sendSignal(this.#deployment, this.id, { name: 'interrupt', payload: { id: randomUUID() } });
  }

  /** Moves the conversation to the agent's current prompt and tools, from its next turn on. */
  upgrade(): Promise<void> {
    return sendUpgrade(this.#deployment, this.id);
  }

  status(): Promise<ConversationStatus> {
    return readStatus(this.#store.scope(this.id));
  }

  /** Waits until the state is no longer `working`. Throws `UnknownAgentError` if the agent's name looks misspelt. */
  async settled(options: { signal?: AbortSignal } = {}): Promise<ConversationStatus> {
    const { signal } = parseInput(schemas.settledOptions, options);
    const began = Date.now();
    const look = async () => {
      const status = await this.status();
      if (status.state !== 'working') return status;
      // The agent's first worker may be starting just now.
      return Date.now() - began < LOOK_AGAIN_MS ? undefined : misspeltAgent(this.#deployment, this.id, status.agent);
    };
    // An error that `look` threw would be taken for an outage of the store.
    const found = await this.#store.waitFor(this.id, look, signal, LOOK_AGAIN_MS);
    if (found instanceof Error) throw found;
    if (found) return found;
    throw new Error(`Conversation ${this.id} is still working.`, { cause: signal?.reason });
  }

  /** The events after the given offset. Waits for new ones, unless `follow` is false, until `signal` aborts. */
  async *events(
    options: { after?: number; follow?: boolean; signal?: AbortSignal } = {},
  ): AsyncGenerator<ConversationEvent, void> {
    const { after, follow, signal } = parseInput(schemas.eventOptions, options, 'The events cannot be read: ');
    yield* follow ? this.#store.followEvents(this.id, after, signal) : this.#store.readEvents(this.id, after);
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

  async #ask(name: SignalName, raw: unknown, options: VerdictOptions): Promise<Ruling> {
    const { timeout } = parseInput(schemas.verdictOptions, options, 'Nothing was sent: ');
    return askForVerdict(this.#deployment, this.id, { name, raw, timeout });
  }
}
