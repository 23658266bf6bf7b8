import { setTimeout } from 'node:timers/promises';

/** Polls for what gives no event. It has a deadline of its own, since scripts use it too. */
export async function until(isTrue: () => unknown): Promise<void> {
  const deadline = Date.now() + 50_000;
  while (!(await isTrue())) {
    if (Date.now() > deadline) throw new Error(`This never became true: ${isTrue}`);
    await setTimeout(50);
  }
}
