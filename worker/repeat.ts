import { setTimeout } from 'node:timers/promises';
import { Runtime } from '@temporalio/worker';

export const REPEAT_MS = 10_000;

/** Does `work` now and then every ten seconds or `everyMs`, until `stopped` aborts. A failure waits for the next time. */
export async function repeat(
  what: string,
  work: () => Promise<void>,
  stopped: AbortSignal,
  everyMs = REPEAT_MS,
): Promise<void> {
  while (!stopped.aborted) {
    await work().catch((error: unknown) => {
      Runtime.instance().logger.debug(`${what} failed`, { error });
    });
    await setTimeout(everyMs, undefined, { signal: stopped }).catch(() => undefined);
  }
}
