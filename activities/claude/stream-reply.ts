import { setImmediate, setTimeout } from 'node:timers/promises';
import type Anthropic from '@anthropic-ai/sdk';
import { Context } from '@temporalio/activity';
import type { LoadedAgent } from '../services';
import type { Attempt } from './attempt';
import { Beat } from './beat';
import type { Request } from './build-request';
import { meter } from './meter';
import { readingInBulk } from './read-in-bulk';

const AFTER_FAILED_WRITE_MS = 500;
/** Reading in bulk delays a reply's end a little. So it is only for long replies, on a worker that has many. */
const CROWD = { replies: 20, longerThanMs: 1_000 };

let streaming = 0;

export type Streamed = { message: Anthropic.Beta.BetaMessage; requestId?: string } | { error: unknown };

/**
 * Makes the request, showing its text and recording its usage as they arrive. The stream goes on while the store is
 * unavailable. Claude's errors are returned.
 */
export async function streamReply(
  { client, price }: LoadedAgent,
  request: Request,
  attempt: Attempt,
  onFirstToken: () => void,
): Promise<Streamed> {
  const { cancellationSignal } = Context.current();
  const { progress } = attempt;
  const beat = Beat.take();
  const began = Date.now();
  const middleware = [readingInBulk(beat, () => streaming > CROWD.replies && Date.now() - began > CROWD.longerThanMs)];
  const stream = client.beta.messages.stream(request, { maxRetries: 0, signal: cancellationSignal, middleware });
  let wake = (): void => undefined;

  stream.on('streamEvent', (event, { usage }) => {
    if (event.type === 'content_block_start' && event.index === 0) onFirstToken();
    if (event.type === 'message_start' || event.type === 'message_delta') progress.usage = meter(usage, price);
  });
  stream.on('text', (delta) => {
    // The first text is shown at once, and the rest on the beat.
    if (!progress.text) wake();
    progress.text += delta;
  });
  const outcome = stream.finalMessage().then(
    (message) => ({ message, requestId: stream.request_id ?? undefined }),
    (error: unknown) => ({ error }),
  );
  void outcome.then(() => wake());
  async function pause(until: Promise<void>): Promise<void> {
    if (!stream.ended) await Promise.race([until, new Promise<void>((resolve) => (wake = resolve))]);
    // A short reply may have ended in the very chunk that woke this.
    await setImmediate();
  }

  streaming++;
  try {
    // What is left when the stream ends goes in with the reply.
    await pause(beat.next.ends);
    while (!stream.ended) await pause((await attempt.flush()) ? beat.next.ends : setTimeout(AFTER_FAILED_WRITE_MS));
    if (cancellationSignal.aborted) await attempt.flush();
    cancellationSignal.throwIfAborted();
    return await outcome;
  } finally {
    streaming--;
    if (!stream.ended) stream.abort();
  }
}
