import { useEffect, useState } from 'preact/hooks';
import type { ConversationEvent } from '../client';
import { get, type Status } from './api';
import { followEvents } from './follow-events';
import { isUnanswered, problemOf } from './problems';
import { say } from './words';

const RETRY_MS = 2_000;
const TIME_TO_READ_MS = 4_000;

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
        (error: unknown) => ({ error: problemOf(error) }),
      );
      if (left.signal.aborted) return;
      setState((before) => ({ ...before, ...next }));
      if (!next.error) dispatchEvent(new Event('reachable'));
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
  const [isOffline, onOffline] = useState(false);
  useEffect(() => {
    const left = new AbortController();
    const onEvent = (event: ConversationEvent) => setEvents((before) => [...before, event]);
    void followEvents(id, { signal: left.signal, onEvent, onOffline });
    return () => left.abort();
  }, [id]);

  const version = events.findLast(({ type }) => type !== 'text_delta')?.offset;
  const { data: status, error } = useLoad(() => get<Status>(`conversations/${id}`), version, true);
  return { events, status, error: error ?? (isOffline && status ? say('unreachable') : undefined) };
}

/** Runs what a button does, and keeps what the person needs to hear of it. */
export function useAction() {
  const [state, setState] = useState<{ busy?: boolean; error?: string; queued?: boolean; wasCutOff?: boolean }>({});
  const reset = () => setState((now) => (now.busy ? now : {}));
  const run = (action: () => Promise<unknown>) => {
    setState({ busy: true });
    action().then(
      (result) => setState({ queued: (result as { verdict?: string } | undefined)?.verdict === 'queued' }),
      (error: unknown) => setState({ error: problemOf(error), wasCutOff: isUnanswered(error) }),
    );
  };
  useEffect(() => {
    if (!state.wasCutOff) return;
    const timer = setTimeout(() => addEventListener('reachable', reset), TIME_TO_READ_MS);
    return () => {
      clearTimeout(timer);
      removeEventListener('reachable', reset);
    };
  }, [state]);
  return { ...state, run, reset };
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
