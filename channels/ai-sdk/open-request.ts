import type { UIMessageChunk } from 'ai';

/**
 * What `useChat` holds while the agent works. It carries the status and no content, because the SDK can neither take
 * streamed text back nor change an earlier message.
 */
export interface OpenRequest {
  stream: ReadableStream<UIMessageChunk>;
  /** Moves the status from `submitted` to `streaming`. */
  showStreaming(): void;
  /** Moves it to `ready`, or to `error`. */
  end(error?: Error): void;
}

export function openRequest(redraw: () => void): OpenRequest {
  let showStreaming!: () => void;
  let end!: OpenRequest['end'];
  const ended = new Promise<Error | undefined>((resolve) => (end = resolve));
  const streaming = new Promise<'streaming'>((resolve) => (showStreaming = () => resolve('streaming')));
  let hasWritten = false;

  async function pull(controller: ReadableStreamDefaultController<UIMessageChunk>): Promise<void> {
    // For the one chunk the SDK has written a message of its own, which is drawn over before the browser paints.
    if (hasWritten) redraw();
    const next = await (hasWritten ? ended : Promise.race([ended, streaming]));
    if (next === undefined) return controller.close();
    if (next !== 'streaming') throw next;
    hasWritten = true;
    controller.enqueue({ type: 'message-metadata', messageMetadata: { from: 'agent' } });
  }

  // With no buffer, a pull means that the SDK has dealt with the chunk before it.
  return { stream: new ReadableStream({ pull, cancel: redraw }, { highWaterMark: 0 }), showStreaming, end };
}
