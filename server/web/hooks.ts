import { useEffect, useRef, useState } from 'preact/hooks';
import { isUnanswered, problemOf, rulingOf } from './problems';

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

/** What has come of pressing a button. */
export interface Attempt {
  isBusy?: boolean;
  /** What the server made of it, whether it took it or not. */
  verdict?: string;
  error?: string;
  /** The error is a lost connection, and goes when that is back. */
  wasCutOff?: boolean;
}

/** Runs what a button does, one press at a time, and keeps what the person needs to hear of it. */
export function useAction() {
  const [state, setState] = useState<Attempt>({});
  // The state lags a render behind.
  const isRunning = useRef(false);
  const reset = () => setState((now) => (now.isBusy ? now : {}));

  async function run(action: () => Promise<unknown>): Promise<Attempt> {
    if (isRunning.current) return { isBusy: true };
    isRunning.current = true;
    setState({ isBusy: true });
    const attempt = await action()
      .then(rulingOf)
      .then(
        ({ verdict, problem }) => ({ verdict, error: problem }),
        (error: unknown) => ({ error: problemOf(error), wasCutOff: isUnanswered(error) }),
      );
    isRunning.current = false;
    setState(attempt);
    return attempt;
  }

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
