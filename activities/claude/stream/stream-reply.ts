import { setImmediate, setTimeout } from 'node:timers/promises';
import { Context } from '@temporalio/activity';
import type { LoadedAgent } from '../../services';
import { namingChatSpan } from '../../tracing/work-spans';
import type { Attempt } from '../attempt';
import { Beat } from './beat';
import type { Request } from '../request/build-request';
import { meter } from './meter';
import { readingInBulk } from './read-in-bulk';
import { Reception, type Received } from '../response/reception';

const AFTER_FAILED_WRITE_MS = 500;
/** Reading in bulk delays a reply's end a little. So it is only for long replies, on a worker that has many. */
const CROWD = { replies: 20, longerThanMs: 1_000 };
/** How long a stream may stay open after a whole reply, in case its usage is still to come. */
const LINGER_MS = 2_000;

let streaming = 0;

export type Streamed = { message: Received; requestId?: string } | { error: unknown };

/**
 * Makes the request, showing its text and recording its usage as they arrive. The stream goes on while the store is
 * unavailable. Claude's errors are returned.
 */
export async function streamReply(
  agent: LoadedAgent,
  request: Request,
  attempt: Attempt,
  onFirstToken: () => void,
): Promise<Streamed> {
  const { cancellationSignal } = Context.current();
  const { progress } = attempt;
  const beat = Beat.take();
  const began = Date.now();
  const isInCrowd = () => streaming > CROWD.replies && Date.now() - began > CROWD.longerThanMs;
  const stream = agent.client.beta.messages.stream(request, {
    maxRetries: 0,
    signal: cancellationSignal,
    middleware: [namingChatSpan(agent.name, request.model), readingInBulk(beat, isInCrowd)],
    openTelemetry: { conversationId: attempt.scope.id },
  });
  let wake = (): void => undefined;
  let wholeAt = Infinity;

  const reception = new Reception(request, (text, isFirst) => {
    if (agent.checkReply || attempt.isInReview) return;
    progress.newText += text;
    // The first text is shown at once, and the rest on the beat.
    if (isFirst) wake();
  });
  function count(): Received | undefined {
    const message = reception.message();
    if (message) progress.usage = meter(agent, request, message, reception.usage);
    return message;
  }
  stream.on('streamEvent', (event, snapshot) => {
    reception.take(event, snapshot);
    if (event.type === 'content_block_start' && event.index === 0) onFirstToken();
    if (event.type === 'message_start' || event.type === 'message_delta') count();
    wholeAt = reception.isWhole ? Math.min(wholeAt, Date.now()) : Infinity;
  });
  const failure = stream.finalMessage().then(
    () => undefined,
    (error: unknown) => error,
  );
  void failure.then(() => wake());
  async function pause(until: Promise<void>): Promise<void> {
    if (!stream.ended) await Promise.race([until, new Promise<void>((resolve) => (wake = resolve))]);
    // A short reply may have ended in the very chunk that woke this.
    await setImmediate();
  }

  streaming++;
  try {
    // What is left when the stream ends goes in with the reply.
    await pause(beat.next.ends);
    while (!stream.ended && Date.now() < wholeAt + LINGER_MS)
      await pause((await attempt.flush()) ? beat.next.ends : setTimeout(AFTER_FAILED_WRITE_MS));
    cancellationSignal.throwIfAborted();
    const message = count();
    if (message && reception.isWhole) return { message, requestId: stream.request_id ?? undefined };
    return { error: await failure };
  } catch (error) {
    // The round was given up, but what Claude has written so far is billed.
    count();
    await attempt.flush();
    throw error;
  } finally {
    streaming--;
    if (!stream.ended) stream.abort();
  }
}
