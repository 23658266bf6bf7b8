import { CancellationScope, sleep } from '@temporalio/workflow';

export interface Deadline {
  at: number;
  summary: string;
}

/** One timer for all deadlines. It only ever moves forward to an earlier one, so most turns add no timer events. */
export class Alarm {
  rang = false;
  #at = Infinity;
  #scope: CancellationScope | undefined;

  set(deadlines: Deadline[]): void {
    this.rang = false;
    const [first] = deadlines.toSorted((a, b) => a.at - b.at);
    if (!first || first.at >= this.#at) return;
    this.#scope?.cancel();
    this.#at = first.at;
    this.#scope = new CancellationScope();
    this.#scope
      .run(() => sleep(first.at - Date.now(), { summary: first.summary }))
      .then(() => {
        this.#at = Infinity;
        this.rang = true;
      })
      .catch(() => undefined);
  }
}
