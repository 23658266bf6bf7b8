import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import Anthropic from '@anthropic-ai/sdk';
import { apiError } from './builders';
import { checkRequest } from './check-request';
import { completeMessage, newId } from './complete-message';
import { loadFixtures, parseFixture, type ErrorFixture, type Fixture, type ReplyFixture } from './fixture';
import { parseRequest, refuseIf, type Request } from './request';
import { streamEvents } from './stream-events';

export interface SentRequest {
  headers: IncomingHttpHeaders;
  body: Anthropic.Beta.Messages.MessageCreateParams;
  /** Whether the client hung up before the response was complete. */
  aborted: boolean;
}

/** Works out a response from the request. */
export type Responder = (request: SentRequest['body']) => Fixture | Promise<Fixture>;

export interface FakeClaudeOptions {
  /** Played in order, one for each request that is valid. A string is the path of a JSON file. */
  fixtures?: string | (Fixture | Responder)[];
  /** Answers once the fixtures have run out. */
  respond?: Responder;
  /** Begins each reply with a signed thinking block, as current models often do. Default: true. */
  thinks?: boolean;
  /** Keeps each request in `requests`. Default: true. */
  record?: boolean;
  /** Refuses longer prompts, at four characters a token. Default: the model's own limit. */
  contextWindow?: number;
}

export interface FakeClaude {
  url: string;
  /** The real SDK, pointed at this server with a dummy key. */
  client: Anthropic;
  requests: SentRequest[];
  /** Requests that the real API would have refused, and requests that found no fixture. */
  problems: string[];
  /** What has yet to be played. Push to add more. */
  fixtures: (Fixture | Responder)[];
  close: () => Promise<void>;
}

/** A Messages API on loopback that plays fixtures, and refuses what the real one refuses. */
export async function startFakeClaude(options: FakeClaudeOptions = {}): Promise<FakeClaude> {
  const { fixtures: given = [], respond, thinks = true, record = true, contextWindow } = options;
  const fixtures = typeof given === 'string' ? loadFixtures(given) : [...given];
  const requests: SentRequest[] = [];
  const problems: string[] = [];
  const containerExpiries = new Map<unknown, number>();

  async function answer(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { headers, method, url } = incoming;
    if (method !== 'POST' || url !== '/v1/messages') return sendError(response, apiError(404));
    if (!headers.authorization?.startsWith('Bearer ')) return sendError(response, apiError(401));
    const raw = await text(incoming);
    const sent = { headers, body: JSON.parse(raw) as SentRequest['body'], aborted: false };
    response.on('close', () => (sent.aborted = !response.writableEnded));
    if (record) requests.push(sent);

    refuseIf(!headers['anthropic-version'], 'anthropic-version: header is required');
    const request = parseRequest(raw);
    checkRequest(request, String(headers['anthropic-beta']).split(','), contextWindow);
    // Invented: what an expired container gives.
    refuseIf((containerExpiries.get(request.container) ?? Infinity) < Date.now(), 'container: it has expired');

    const next = fixtures.shift() ?? respond;
    if (!next) {
      throw new Error(`No fixture is left for the request that ends with ${JSON.stringify(request.messages.at(-1))}`);
    }
    const fixture = parseFixture(typeof next === 'function' ? await next(sent.body) : next, 'A fixture');
    if ('error' in fixture) return sendError(response, fixture);
    if (fixture.container) containerExpiries.set(fixture.container.id, Date.parse(fixture.container.expires_at));
    await sendReply(response, fixture, request, thinks);
  }

  const server = createServer((incoming, response) => {
    answer(incoming, response).catch((error: unknown) => {
      if (incoming.readableAborted) return;
      const { message } = error as Error;
      problems.push(message);
      sendError(response, apiError(400, message, { 'x-should-retry': 'false' }));
    });
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    url,
    client: new Anthropic({ baseURL: url, apiKey: 'dummy-key', maxRetries: 0 }),
    requests,
    problems,
    fixtures,
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}

function sendJson(response: ServerResponse, status: number, body: object, headers?: Record<string, string>): void {
  response.writeHead(status, { 'content-type': 'application/json', 'request-id': newId('req'), ...headers });
  response.end(JSON.stringify(body));
}

function sendError(response: ServerResponse, { status, error, headers }: ErrorFixture): void {
  if (response.headersSent) response.destroy();
  else sendJson(response, status, { type: 'error', error }, headers);
}

async function sendReply(response: ServerResponse, fixture: ReplyFixture, request: Request, thinks: boolean) {
  const message = completeMessage(fixture, request, thinks);
  if (!request.stream) return sendJson(response, 200, message);

  const frames = (events: { type: string }[]) =>
    events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');
  const { body, end } = streamEvents(message, fixture);
  response.writeHead(200, { 'content-type': 'text/event-stream', 'request-id': newId('req') });
  await new Promise((written) => response.write(frames([...body, { type: 'ping' }]), written));
  await fixture.hold;

  const overload = { type: 'error', error: apiError(529, 'Overloaded').error };
  if (fixture.fault === 'dropped') response.destroy();
  else response.end(frames(fixture.fault === 'overloaded' ? [overload] : fixture.fault ? [] : end));
}
