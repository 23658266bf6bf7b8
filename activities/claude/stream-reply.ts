import { setTimeout } from 'node:timers/promises';
import type Anthropic from '@anthropic-ai/sdk';
import { Context } from '@temporalio/activity';
import type { LoadedAgent } from '../services';
import type { Attempt } from './attempt';
import type { Request } from './build-request';
import { meter } from './meter';

/** The first text is shown at once. After that, text is gathered for this long, so that a reply makes few events. */
const GATHER_MS = 200;
const AFTER_FAILED_WRITE_MS = 500;

/** All replies write on the same beat, and so share a commit. */
const untilNextBeat = () => GATHER_MS - (Date.now() % GATHER_MS);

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
  const stream = client.beta.messages.stream(request, { maxRetries: 0, signal: cancellationSignal });
  const ended = new AbortController();
  let wake = (): void => undefined;

  stream.on('streamEvent', (event, { usage }) => {
    if (event.type === 'content_block_start' && event.index === 0) onFirstToken();
    if (event.type === 'message_start' || event.type === 'message_delta') progress.usage = meter(usage, price);
  });
  stream.on('text', (delta) => {
    progress.text += delta;
    wake();
  });
  const outcome = stream
    .finalMessage()
    .then(
      (message) => ({ message, requestId: stream.request_id ?? undefined }),
      (error: unknown) => ({ error }),
    )
    .finally(() => ended.abort());
  const pause = (ms = untilNextBeat()) => setTimeout(ms, undefined, { signal: ended.signal }).catch(() => undefined);
  const textOrPause = () => Promise.race([new Promise<void>((resolve) => (wake = resolve)), pause()]);

  try {
    // What is left when the stream ends goes in with the reply.
    for (await textOrPause(); !ended.signal.aborted;) {
      const hadText = progress.hasNewText;
      if (await attempt.flush()) await (hadText || progress.hasNewText ? pause() : textOrPause());
      else await pause(AFTER_FAILED_WRITE_MS);
    }
    if (cancellationSignal.aborted) await attempt.flush();
    cancellationSignal.throwIfAborted();
    return await outcome;
  } finally {
    if (!ended.signal.aborted) stream.abort();
  }
}
