import { setTimeout } from 'node:timers/promises';

/** The work may be tried again from `until`, in milliseconds since the epoch. */
export class NotYetError extends Error {
  override name = 'NotYetError';

  constructor(
    message: string,
    readonly until: number,
  ) {
    super(message);
  }
}

/** Waits as each `NotYetError` asks, and throws the first that asks for longer than `deadline`. */
export async function retryUntil<T>(deadline: number, work: () => Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof NotYetError) || error.until > deadline) throw error;
      await setTimeout(Math.max(0, error.until - Date.now()));
    }
  }
}
