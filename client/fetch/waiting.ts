import type { HoldlineError } from './error';

const FIRST_PAUSE_MS = 500;
export const LONGEST_PAUSE_MS = 10_000;
/** Past this, timers fire at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const startTimer = (ms: number, fire: () => void) => setTimeout(fire, Math.min(ms, LONGEST_TIMER_MS));

/** What the server asked for, or else a growing time, spread so that pages do not all come back at once. */
export function pauseAfter(failures: number, error?: HoldlineError): number {
  const backoff = Math.min(FIRST_PAUSE_MS * 2 ** failures, LONGEST_PAUSE_MS) * (0.5 + Math.random() / 2);
  return Math.max(backoff, (error?.retryAfter ?? 0) * 1_000);
}

/** Ends early when `signal` aborts. */
export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal?.aborted) return resolve();
    const timer = startTimer(ms, end);
    signal?.addEventListener('abort', end);
    function end(): void {
      clearTimeout(timer);
      signal?.removeEventListener('abort', end);
      resolve();
    }
  });
}

/** Gives up on `work` when `signal` aborts, whether or not the work heeds it. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const giveUp = () => reject(signal.reason as Error);
    if (signal.aborted) giveUp();
    signal.addEventListener('abort', giveUp);
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', giveUp));
  });
}
