import type { Middleware } from '@anthropic-ai/sdk/core/middleware';
import type { Beat } from './beat';
import { StreamMender } from '../response/mend-stream';

/** A chunk this large means that more is waiting behind it. */
const LARGE_CHUNK = 4_096;
/** An event that adds text: all up to the text, and the text as JSON writes it. */
const TEXT_DELTA =
  /^(event: content_block_delta\ndata: \{"type":"content_block_delta","index":\d+,"delta":\{"type":"text_delta","text":")((?:[^"\\]|\\.)*)" *\} *\} *\n\n$/;

/**
 * Each read and each event costs a worker far more than its bytes do. So while `shouldWait`, this leaves a response
 * unread until the next beat, and hands the SDK the text that has gathered as one event. It mends what it reads,
 * since a middleware for that would double the reads. A cloud's client has decoded its own framing by now.
 */
export function readingInBulk(beat: Beat, shouldWait: () => boolean): Middleware {
  return async (request, send) => {
    const response = await send(request);
    const reader = response.ok && (response.body as ReadableStream<Uint8Array> | null)?.getReader();
    if (!reader) return response;
    const mender = new StreamMender();
    let mayHaveMore = false;

    const pull = async (controller: ReadableStreamDefaultController<Uint8Array>) => {
      const isInBulk = shouldWait();
      if (isInBulk && !mayHaveMore) await beat.next.begins;
      const { done, value } = await reader.read();
      if (done) {
        controller.enqueue(mender.mend(undefined));
        return controller.close();
      }
      // A chunk may end inside a character, and Latin-1 keeps every byte as it is.
      const events = isInBulk
        ? Buffer.from(value)
            .toString('latin1')
            .split(/(?<=\n\n)/)
        : [];
      // Node's fetch gives all that it has at once. Another may give one event at a time.
      mayHaveMore = value.length >= LARGE_CHUNK || (beat.isOn && events.length === 1);
      controller.enqueue(mender.mend(events.length > 1 ? Buffer.from(joinTextDeltas(events), 'latin1') : value));
    };

    const body = new ReadableStream<Uint8Array>(
      { pull, cancel: (reason) => reader.cancel(reason) },
      { highWaterMark: 0 },
    );
    const mended = new Response(body, response);
    mended.headers.set('content-type', 'text/event-stream');
    mended.headers.delete('content-length');
    return mended;
  };
}

/** Anything else, such as part of an event or one that a gateway has written its own way, passes unchanged. */
function joinTextDeltas(events: string[]): string {
  const parsed = events.map((event) => TEXT_DELTA.exec(event));
  return events
    .map((event, index) => {
      const [, opening, text = ''] = parsed[index] ?? [];
      if (!opening) return event;
      const [isFirst, isLast] = [parsed[index - 1]?.[1] !== opening, parsed[index + 1]?.[1] !== opening];
      return `${isFirst ? opening : ''}${text}${isLast ? '"}}\n\n' : ''}`;
    })
    .join('');
}
