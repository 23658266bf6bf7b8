import { setTimeout } from 'node:timers/promises';
import { hasUnattempted } from '../store/deliveries/deliveries';
import { Store } from '../store/store';

/** A hook whose lane is full of calls that hang is not called at all, and must not hang the test. */
const TIMEOUT_MS = 5_000;

/** Waits until each `notify` hook has been called with the conversation's events so far, but not for it to return. */
export async function hooksCalled(databaseUrl: string, conversationId: string): Promise<void> {
  const store = await Store.open(databaseUrl, { readOnly: true });
  const deadline = Date.now() + TIMEOUT_MS;
  try {
    while (Date.now() < deadline && (await hasUnattempted(store.scope(conversationId)))) await setTimeout(10);
  } finally {
    await store.close();
  }
}
