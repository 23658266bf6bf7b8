import { setTimeout } from 'node:timers/promises';
import { UnknownConversationError } from './errors';

const PATIENCE_MS = 60_000;

/** Sees `work` through a restart of the database. Only for work that is safe to repeat. */
export async function persevere<T>(work: () => Promise<T>): Promise<T> {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await work();
    } catch (error) {
      if (error instanceof UnknownConversationError || Date.now() > deadline) throw error;
      await setTimeout(250);
    }
  }
}
