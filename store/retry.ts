import { setTimeout } from 'node:timers/promises';
import { UnknownConversationError } from './errors';

const TIMEOUT_MS = 60_000;

interface RetryOptions {
  /** Whether waiting can help. */
  mayPass?: (error: unknown) => boolean;
  /** Whether to go on after the first minute. */
  goesOn?: () => boolean;
}

/** Repeats `work` while its error may pass, as in a restart of the database. Only for work that is safe to repeat. */
export async function retryUntilStoreAnswers<T>(
  work: () => T | Promise<T>,
  { mayPass = (error) => !(error instanceof UnknownConversationError), goesOn }: RetryOptions = {},
): Promise<T> {
  const deadline = Date.now() + TIMEOUT_MS;
  for (;;) {
    try {
      return await work();
    } catch (error) {
      if (!mayPass(error) || (Date.now() > deadline && !goesOn?.())) throw error;
      await setTimeout(250);
    }
  }
}
