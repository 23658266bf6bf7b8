import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { completeMessage } from '../dist/testing/fake-claude/complete-message';
import { streamEvents } from '../dist/testing/fake-claude/stream-events';
import { MODEL, respond } from './turn';

const NOTHING = { model: MODEL, system: [], tools: [], messages: [] };

/** Answers at once. Unlike the test kit's fake it checks nothing, which would cost more with each turn. */
export async function startInstantClaude() {
  const claude = { url: '', transcriptBytes: 0, beforeAnswer: async () => {} };
  const server = createServer(async (request, response) => {
    const body = await json(request);
    claude.transcriptBytes = Number(request.headers['content-length']);
    await claude.beforeAnswer();
    const message = completeMessage(respond(body), NOTHING, false);
    if (!body.stream) return response.setHeader('content-type', 'application/json').end(JSON.stringify(message));
    const frames = Object.values(streamEvents(message))
      .flat()
      .map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    response.setHeader('content-type', 'text/event-stream').end(frames.join(''));
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return Object.assign(claude, { url: `http://127.0.0.1:${server.address().port}` });
}
