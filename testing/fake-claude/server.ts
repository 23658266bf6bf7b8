import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import Anthropic from '@anthropic-ai/sdk';
import { apiError } from './builders';
import { checkRequest } from './check-request';
import { completeMessage } from './complete-message';
import { loadFixtures, parseFixture, type Fixture } from './fixture';
import { parseRequest, refuseIf, Unforeseeable, type BadRequest } from './request';
import { sendError, sendReply } from './respond';
import { readWire } from './wire';

const DUMMY_KEY = 'dummy-key';

/** Whether it is the client of a fake Claude, from whichever copy of this package. */
export const isFakeClaude = (client: object) => 'apiKey' in client && client.apiKey === DUMMY_KEY;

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
  /** The URLs that have died, and the names of the server tools that are switched off. Push to add more. */
  unavailable: string[];
  close: () => Promise<void>;
}

/** A Messages API on loopback, also at Bedrock's and Vertex's paths, that plays fixtures and refuses what the real one refuses. */
export async function startFakeClaude(options: FakeClaudeOptions = {}): Promise<FakeClaude> {
  const { fixtures: given = [], respond, thinks = true, record = true, contextWindow } = options;
  const fixtures = typeof given === 'string' ? loadFixtures(given) : [...given];
  const requests: SentRequest[] = [];
  const problems: string[] = [];
  const unavailable: string[] = [];
  const containerExpiries = new Map<unknown, number>();

  async function answer(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const wire = readWire(incoming, await text(incoming));
    if (!wire) return sendError(response, apiError(404));
    if (!wire.hasCredentials) return sendError(response, apiError(401));
    const sent = { headers: incoming.headers, body: JSON.parse(wire.json) as SentRequest['body'], aborted: false };
    response.on('close', () => (sent.aborted = !response.writableEnded));
    if (record) requests.push(sent);

    refuseIf(!wire.version, 'anthropic-version: header is required');
    const request = parseRequest(wire.json);
    checkRequest(request, wire, { contextWindow, unavailable });
    // Invented: what an expired container gives.
    refuseIf((containerExpiries.get(request.container) ?? Infinity) < Date.now(), 'container: it has expired');

    const next = fixtures.shift() ?? respond;
    if (!next) {
      throw new Error(`No fixture is left for the request that ends with ${JSON.stringify(request.messages.at(-1))}`);
    }
    const fixture = parseFixture(typeof next === 'function' ? await next(sent.body) : next, 'A fixture');
    if ('error' in fixture) return sendError(response, fixture);
    if (fixture.container) containerExpiries.set(fixture.container.id, Date.parse(fixture.container.expires_at));
    await sendReply(response, completeMessage(fixture, request, thinks), fixture, request.stream);
  }

  const server = createServer((incoming, response) => {
    answer(incoming, response).catch((error: unknown) => {
      if (incoming.readableAborted) return;
      const { message, details } = error as BadRequest;
      if (!(error instanceof Unforeseeable)) problems.push(message);
      const refusal = apiError(400, message, { 'x-should-retry': 'false' });
      sendError(response, { ...refusal, error: { ...refusal.error, details } });
    });
  });
  // A connection that is kept alive, or a reply that is held, would otherwise keep the process from ending.
  server.on('connection', (socket) => socket.unref());
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    url,
    client: new Anthropic({ baseURL: url, apiKey: DUMMY_KEY, maxRetries: 0 }),
    requests,
    problems,
    fixtures,
    unavailable,
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}
