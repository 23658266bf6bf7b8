import { EventSource } from 'eventsource';
import type { ConversationEvent } from '../../client';
import { request } from '../api';

/** HTTP/1.1 gives all of a browser's tabs six connections to a host, so only three tabs may hold one for a stream. */
const SLOTS = ['holdline stream 1', 'holdline stream 2', 'holdline stream 3'];
const POLL_MS = 1_000;
/** A connection can die without a sign. */
const LONGEST_READ_MS = 30_000;

interface Reader {
  signal: AbortSignal;
  onEvent: (event: ConversationEvent) => void;
  onOffline: (isOffline: boolean) => void;
}

/** Gives each event of a conversation once: from a stream if this tab may hold one, and otherwise by polling. */
export async function followEvents(id: string, { signal, onEvent, onOffline }: Reader): Promise<void> {
  let after = 0;

  /** Gives whether the server answered. */
  const read = (follow: boolean) =>
    new Promise<boolean>((resolve) => {
      const url = new URL(`v1/conversations/${id}/events?after=${after}&follow=${String(follow)}`, location.href);
      const source = new EventSource(url, { fetch: request });
      const listening = new AbortController();
      const timer = setTimeout(end, LONGEST_READ_MS);
      let hasOpened = false;

      function end(): void {
        source.close();
        listening.abort();
        clearTimeout(timer);
        resolve(hasOpened);
      }
      source.onopen = () => {
        hasOpened = true;
        onOffline(false);
      };
      source.onmessage = ({ data }) => {
        const event = JSON.parse(data as string) as ConversationEvent;
        after = event.offset;
        onEvent(event);
      };
      source.onerror = end;
      signal.addEventListener('abort', end, listening);
      // The tab that the reader turns to needs the slot more.
      if (follow) for (const leaving of ['blur', 'visibilitychange']) addEventListener(leaving, end, listening);
    });

  const unlessLeft = (follow: boolean) => (signal.aborted ? Promise.resolve(true) : read(follow));
  while (!signal.aborted) {
    const pause = new Promise((resolve) => setTimeout(resolve, POLL_MS));
    const wasRead = (await inFreeSlot(() => unlessLeft(true))) || (await unlessLeft(false));
    if (!wasRead) onOffline(true);
    await pause;
  }
}

async function inFreeSlot(stream: () => Promise<boolean>): Promise<boolean> {
  if (document.hidden) return false;
  try {
    for (const slot of SLOTS) {
      const result = await navigator.locks.request(slot, { ifAvailable: true }, (lock) => lock && stream());
      if (result !== null) return result;
    }
    return false;
  } catch {
    // There are no locks on plain HTTP, or where storage is blocked. But only one tab has the focus.
    return document.hasFocus() && stream();
  }
}
