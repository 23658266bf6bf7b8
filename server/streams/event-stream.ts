import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import type { FastifyReply } from 'fastify';
import { eventForCustomer } from '../../contract/customer-events';
import type { Access } from '../auth/access';
import { HttpError } from '../errors';

const KEEP_ALIVE_MS = 15_000;
/** After this the reader has to connect again, and so to show a token that is still good. */
const LIFETIME_MS = 600_000;

interface Reading {
  /** If false, the stream ends with the newest event. */
  follow: boolean;
  nameOf: (staffId: string) => Promise<string | undefined>;
}

/** Server-sent events. The store is read only as fast as each reader takes them. */
export class EventStreams {
  readonly #open = new Map<AbortController, string>();

  constructor(private readonly mostPerCaller: number) {}

  send(
    reply: FastifyReply,
    callerId: string,
    { chat, as }: Access,
    after: number,
    { follow, nameOf }: Reading,
  ): FastifyReply {
    // Counted apart, so that someone who has all their streams open can still poll.
    const reader = `${follow ? 'following' : 'polling'} ${callerId}`;
    if ([...this.#open.values()].filter((other) => other === reader).length >= this.mostPerCaller) {
      throw new HttpError(429, `The limit is ${this.mostPerCaller} open event streams. Close one first.`);
    }
    const ending = new AbortController();
    const { signal } = ending;
    const body = new PassThrough();
    this.#open.set(ending, reader);

    const expiry = setTimeout(() => ending.abort(), LIFETIME_MS);
    let wasStalled = false;
    const keepAlive = setInterval(() => {
      if (wasStalled && body.writableNeedDrain) ending.abort();
      else if (!(wasStalled = body.writableNeedDrain)) body.write(':\n\n');
    }, KEEP_ALIVE_MS);
    body.on('drain', () => (wasStalled = false)).on('close', () => ending.abort());

    let isCutShort = !follow;
    const pump = async () => {
      body.write('retry: 1000\n\n');
      for await (const event of chat.events({ after, follow, signal })) {
        const shown = as === 'staff' ? event : await eventForCustomer(event, nameOf);
        if (shown && !body.write(`id: ${event.offset}\ndata: ${JSON.stringify(shown)}\n\n`))
          await once(body, 'drain', { signal });
      }
      isCutShort &&= signal.aborted;
    };
    void pump()
      .catch((error: unknown) => {
        if (!signal.aborted) reply.log.error({ error, conversationId: chat.id }, 'An event stream failed');
      })
      .finally(() => {
        clearTimeout(expiry);
        clearInterval(keepAlive);
        this.#open.delete(ending);
        // Without `follow`, an orderly end tells the reader that they have every event.
        if (body.writableNeedDrain || isCutShort) reply.raw.destroy();
        else body.end();
      });
    return reply.type('text/event-stream').header('x-accel-buffering', 'no').send(body);
  }

  closeAll(): void {
    for (const ending of this.#open.keys()) ending.abort();
  }
}
