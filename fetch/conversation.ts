import type { Limits } from '../contract/budgets';
import type { CustomerStatus, StaffStatus } from '../contract/conversations';
import type { CustomerEvent } from '../contract/customer-events';
import type { ConversationEvent } from '../contract/events';
import type {
  ClosingBody,
  CompletionBody,
  DecisionBody,
  NewsBody,
  RatingBody,
  ResolutionBody,
} from '../contract/http-bodies';
import type { RuledBodies } from '../contract/http-routes';
import type { Ruling } from '../contract/verdicts';
import { followEvents, type EventOptions } from './follow-events';
import { messageForm, type FileInput } from './message-form';
import { newId } from './new-id';
import type { ClientOptions } from './options';
import { download, request } from './request';

interface Once {
  /** A repeat with the same id is dropped, and gets the first one's answer. Default: a new one. */
  id?: string;
}

interface AboutCall extends Once {
  toolUseId: string;
}

export type Decision = DecisionBody & AboutCall;
export type Resolution = ResolutionBody & AboutCall;
export type Completion = CompletionBody & AboutCall;
export type News = Omit<NewsBody, 'id' | 'at'> & Once & { at?: Date | string };

interface Views {
  customer: { status: CustomerStatus; event: CustomerEvent };
  staff: { status: StaffStatus; event: ConversationEvent };
}

/** Only chooses types. What a caller is shown and may do follows from their token. */
export type View = keyof Views;

export class Conversation<As extends View = 'customer'> {
  readonly #options: ClientOptions;

  constructor(
    readonly id: string,
    options: ClientOptions,
  ) {
    this.#options = options;
  }

  /** Resolves once the message is durable, whether or not a worker runs. */
  async send(text: string, options: Once & { files?: Iterable<FileInput> } = {}): Promise<{ id: string }> {
    const files = [...(options.files ?? [])];
    return request(this.#options, 'POST /conversations/:id/messages', {
      params: { id: this.id },
      key: options.id ?? newId(),
      ...(files.length > 0 ? { form: messageForm(text, files) } : { body: { text } }),
    });
  }

  /** The events after the given offset. Waits for new ones, and reconnects by itself, until `signal` aborts. */
  events(options: EventOptions = {}): AsyncGenerator<Views[As]['event'], void> {
    return followEvents(this.#options, this.id, options);
  }

  status(): Promise<Views[As]['status']> {
    return request(this.#options, 'GET /conversations/:id', { params: { id: this.id } });
  }

  /** A file that a `message` event names. */
  file(fileId: string): Promise<Blob> {
    return download(this.#options, 'GET /conversations/:id/files/:fileId', { params: { id: this.id, fileId } });
  }

  /** Stops the turn under way. A write that was approved or has started is seen through. */
  async interrupt(): Promise<void> {
    await request(this.#options, 'POST /conversations/:id/interrupt', { params: { id: this.id } });
  }

  /** Approves or rejects a waiting call, as the caller and with the caller's roles. */
  decide({ toolUseId, id, ...body }: Decision): Promise<Ruling> {
    return this.#ask('approvals/:toolUseId', body, id, toolUseId);
  }

  /** For the customer: takes a waiting request back. */
  withdraw({ toolUseId, id, ...body }: AboutCall): Promise<Ruling> {
    return this.#ask('withdrawals/:toolUseId', body, id, toolUseId);
  }

  /** For staff: the JSON Schema of a call's input, from which to build a form for an edit. */
  async inputSchema(toolUseId: string): Promise<Record<string, unknown> | undefined> {
    const params = { id: this.id, toolUseId };
    const { schema } = await request(this.#options, 'GET /conversations/:id/calls/:toolUseId/schema', { params });
    return schema ?? undefined;
  }

  /** For staff: says whether a write with an unknown outcome happened. */
  resolve({ toolUseId, id, ...body }: Resolution): Promise<Ruling> {
    return this.#ask('resolutions/:toolUseId', body, id, toolUseId);
  }

  /** For staff: silences the agent until `handBack`. Waiting calls stay open. */
  takeOver({ id, ...body }: Once = {}): Promise<Ruling> {
    return this.#ask('takeover', body, id);
  }

  /** For staff: writes to the customer, taking over if need be. */
  reply({ id, ...body }: Once & { text: string }): Promise<Ruling> {
    return this.#ask('replies', body, id);
  }

  /** For staff: gives the conversation back to the agent, which reads what was said, and the note. */
  handBack({ id, ...body }: Once & { note?: string } = {}): Promise<Ruling> {
    return this.#ask('handback', body, id);
  }

  /** For staff: raises this conversation's limits. */
  raiseBudget({ id, budget }: Once & { budget: Limits }): Promise<Ruling> {
    return this.#ask('budget', budget, id);
  }

  /** Ends the conversation for good, and records how. Waiting requests are dropped. */
  close({ id, ...body }: Once & ClosingBody): Promise<Ruling> {
    return this.#ask('close', body, id);
  }

  /** For the customer: records a score from 1 to 5, also after closing. A later rating replaces it. */
  rate({ id, ...body }: Once & RatingBody): Promise<Ruling> {
    return this.#ask('rating', body, id);
  }

  /** For the backend: tells the agent news, once for each `id`. With `at` it is a follow-up, delivered then. */
  inform({ id = newId(), ...news }: News): Promise<Ruling> {
    // JSON writes a date in ISO 8601, and an invalid one as null, which is refused.
    return this.#ask('news', { id, ...news } as NewsBody);
  }

  /** For the backend: cancels a follow-up that is not due yet. */
  cancelFollowUp({ id, ...body }: Once & { followUpId: string }): Promise<Ruling> {
    return this.#ask('follow-up-cancellations', body, id);
  }

  /** For the backend: merges attributes into the principal that tools and hooks see. */
  updatePrincipal(attributes: Record<string, unknown>, { id }: Once = {}): Promise<Ruling> {
    return this.#ask('principal', { attributes }, id);
  }

  /** For the backend: ends a call whose tool has returned `later()`. */
  complete({ toolUseId, id, ...body }: Completion): Promise<Ruling> {
    return this.#ask('completions/:toolUseId', body, id, toolUseId);
  }

  async #ask<Path extends keyof RuledBodies>(
    path: Path,
    body: RuledBodies[Path],
    key = newId(),
    toolUseId?: string,
  ): Promise<Ruling> {
    const anyPath: keyof RuledBodies = path;
    const line = `POST /conversations/:id/${anyPath}` as const;
    const params = { id: this.id, toolUseId };
    const { verdict, error } = await request(this.#options, line, { params, body, key, answeredBy: 'verdict' });
    return { verdict, ...(error && { problem: error }) };
  }
}
