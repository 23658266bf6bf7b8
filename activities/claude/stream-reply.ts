import { setTimeout } from 'node:timers/promises';
import type Anthropic from '@anthropic-ai/sdk';
import { Context } from '@temporalio/activity';
import type { LoadedAgent } from '../services';
import type { Attempt } from './attempt';
import type { Request } from './build-request';
import { meter } from './meter';

/** The first text is shown at once. After that, deltas are gathered for this long, so that a reply makes few events. */
const GATHER_MS = 80;

type Streamed = { message: Anthropic.Beta.BetaMessage; requestId?: string } | { error: unknown };

/** Makes the request, showing its text and recording its usage as they arrive. Claude's errors are returned. */
export async function streamReply(
  { client, price }: LoadedAgent,
  request: Request,
  attempt: Attempt,
onFirstToken: () => void,
): Promise<Streamed> {
  const { cancellationSignal } = Context.current();
  const stream = client.beta.messages.stream(request, { maxRetries: 0, signal: cancellationSignal });
  const ended = new AbortController();
  let unshown = '';
  let wake = (): void => undefined;

  stream.on('streamEvent', (event, { usage }) => {
if (event.type === 'content_block_start' && event.index === 0) onFirstToken();
    if (event.type === 'message_start' || event.type === 'message_delta') attempt.usage = meter(usage, price);
  });
  stream.on('text', (delta) => {
    unshown += delta;
    wake();
  });
  const outcome = stream
    .finalMessage()
    .then(
      (message) => ({ message, requestId: stream.request_id ?? undefined }),
      (error: unknown) => ({ error }),
    )
    .finally(() => {
      ended.abort();
      wake();
    });
  const pause = () => setTimeout(GATHER_MS, undefined, { signal: ended.signal }).catch(() => undefined);

  try {
    let shownUsage = attempt.usage;
    while (!ended.signal.aborted) {
      if (unshown || attempt.usage !== shownUsage) {
        const text = unshown;
        [unshown, shownUsage] = ['', attempt.usage];
        await attempt.show(text);
        if (text) await pause();
      } else {
        await Promise.race([new Promise<void>((resolve) => (wake = resolve)), pause()]);
      }
    }
    if (unshown || cancellationSignal.aborted) await attempt.show(unshown);
    cancellationSignal.throwIfAborted();
    return await outcome;
  } finally {
    if (!ended.signal.aborted) stream.abort();
  }
}
