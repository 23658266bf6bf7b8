import { EventSource } from 'eventsource';
import { useEffect, useState } from 'preact/hooks';
import type { ConversationEvent } from '../client';
import { get, request, type Status } from './api';

const RETRY_MS = 2_000;

/** Loads now, again whenever `version` changes, and after a failure. With `live` it never stops, and a number is its pause. */
export function useLoad<T>(
  load: () => Promise<T>,
  version: unknown,
  live: boolean | number = false,
): { data?: T; error?: string } {
  const [state, setState] = useState<{ data?: T; error?: string }>({});
  useEffect(() => {
    let timer: number | undefined;
    const left = new AbortController();
    const run = async () => {
      const next = await load().then(
        (data) => ({ data, error: undefined }),
        (error: unknown) => ({ error: (error as Error).message }),
      );
      if (left.signal.aborted) return;
      setState((before) => ({ ...before, ...next }));
      const pause = typeof live === 'number' && !next.error ? live : RETRY_MS;
      if (live || next.error) timer = window.setTimeout(() => void run(), pause);
    };
    void run();
    return () => {
      left.abort();
      clearTimeout(timer);
    };
  }, [version]);
  return state;
}

/** A conversation's events and status, as they change. */
export function useConversation(id: string) {
  const [events, setEvents] = useState<ConversationEvent[]>([]);
  const [isOffline, setOffline] = useState(false);
  useEffect(() => {
    let [after, timer, source] = [0, 0, undefined as EventSource | undefined];
    const connect = () => {
      source = new EventSource(new URL(`v1/conversations/${id}/events?after=${after}`, location.href), {
        fetch: request,
      });
      source.onopen = () => setOffline(false);
      source.onmessage = ({ data }) => {
        const event = JSON.parse(data as string) as ConversationEvent;
        after = event.offset;
        setEvents((before) => [...before, event]);
      };
      // Left to itself, it would give up for good at the first 503.
      source.onerror = () => {
        source?.close();
        setOffline(true);
        timer = window.setTimeout(connect, RETRY_MS);
      };
    };
    connect();
    return () => {
      source?.close();
      clearTimeout(timer);
    };
  }, [id]);

  const version = events.findLast(({ type }) => type !== 'text_delta')?.offset;
  const { data: status, error } = useLoad(() => get<Status>(`conversations/${id}`), version, true);
  return { events, status, error: error ?? (isOffline ? 'Reconnecting…' : undefined) };
}

/** Runs what a button does, one at a time, and keeps what the person needs to hear of it. */
export function useAction() {
  const [state, setState] = useState<{ busy?: boolean; error?: string; queued?: boolean }>({});
  const run = (action: () => Promise<unknown>) => {
    setState({ busy: true });
    action().then(
      (result) => setState({ queued: (result as { verdict?: string } | undefined)?.verdict === 'queued' }),
      (error: unknown) => setState({ error: (error as Error).message }),
    );
  };
  return { ...state, run };
}

/** Reads a value of the page, and again at each window event of that name. */
export function useWindowValue<T>(event: string, read: () => T): T {
  const [value, setValue] = useState(read);
  useEffect(() => {
    const update = () => setValue(read);
    addEventListener(event, update);
    update();
    return () => removeEventListener(event, update);
  }, []);
  return value;
}
