import type { ConversationEvent } from '../../../client/fetch';
import { api } from '../api';

/** HTTP/1.1 gives all of a browser's tabs six connections to a host, so only three tabs may hold one for a stream. */
const SLOTS = ['holdline stream 1', 'holdline stream 2', 'holdline stream 3'];
const POLL_MS = 1_000;
/** A connection can die without a sign. */
const LONGEST_READ_MS = 30_000;

interface Reader {
  signal: AbortSignal;
  onEvents: (events: ConversationEvent[]) => void;
  onOffline: (isOffline: boolean) => void;
}

/** Gives each event of a conversation once: from a stream if this tab may hold one, and otherwise by polling. */
export async function followEvents(id: string, { signal, onEvents, onOffline }: Reader): Promise<void> {
  let after = 0;

  // What arrives together is shown together, or a long conversation would be drawn once for each event.
  const arrived: ConversationEvent[] = [];
  const show = () => signal.aborted || onEvents(arrived.splice(0));

  /** Reads over one connection, and gives whether the server answered. */
  async function read(follow: boolean): Promise<boolean> {
    const reading = new AbortController();
    const listening = { signal: reading.signal };
    const end = () => reading.abort();
    const timer = setTimeout(end, LONGEST_READ_MS);
    signal.addEventListener('abort', end, listening);
    // The tab that the reader turns to needs the slot more.
    if (follow) for (const leaving of ['blur', 'visibilitychange']) addEventListener(leaving, end, listening);

    let hasOpened = false;
    const onConnect = () => {
      hasOpened = true;
      onOffline(false);
    };
    const chat = api().conversation<'staff'>(id);
    try {
      for await (const event of chat.events({ ...listening, after, follow, onConnect, onDisconnect: end })) {
        after = event.offset;
        if (arrived.push(event) === 1) setTimeout(show);
      }
    } catch {
      // The request for the status gets the same refusal, and shows it.
    }
    end();
    clearTimeout(timer);
    return hasOpened;
  }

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
