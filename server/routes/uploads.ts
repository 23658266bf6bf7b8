import type { Readable } from 'node:stream';
import type { BusboyHeaders } from '@fastify/busboy';
import type { FastifyRequest } from 'fastify';
import type { FileInput } from '../../client';
import type { SignedIn } from '../auth/access';
import { HttpError } from '../errors';
import type { Limits } from '../limits';
import { readUpload } from './read-upload';

/** The messages with files that are in this server's memory, from their first byte until they are answered. */
export class Uploads {
  readonly #open = new Map<FastifyRequest, { callerKey: string; files: FileInput[] }>();

  constructor(private readonly limits: Limits) {}

  /** Gives the body that the message would have as JSON, and keeps its files. */
  async read(request: FastifyRequest, body: Readable): Promise<{ text: string }> {
    const { headers } = request;
    // Any site can have a browser post a form with the customer's cookies, but not with a header of its choice.
    if (!headers.authorization && !headers['idempotency-key']) {
      throw new HttpError(400, 'A form needs an Authorization or an Idempotency-Key header.');
    }
    const { openUploads } = this.limits;
    const { key: callerKey } = request.getDecorator<SignedIn>('holdlineCaller');
    if ([...this.#open.values()].filter((open) => open.callerKey === callerKey).length >= openUploads) {
      throw new HttpError(429, `The limit is ${openUploads} messages with files at a time. Wait for one to end.`);
    }
    this.#open.set(request, { callerKey, files: [] });
    const { text, files } = await readUpload(body, headers as BusboyHeaders, this.limits);
    this.#open.set(request, { callerKey, files });
    return { text };
  }

  filesOf(request: FastifyRequest): FileInput[] | undefined {
    return this.#open.get(request)?.files;
  }

  end(request: FastifyRequest): void {
    this.#open.delete(request);
  }
}
