import { CancellationScope } from '@temporalio/workflow';
import { inBackground } from './activities';

const AT_ONCE = 10;

/** Runs the agent's `notify` hook beside the conversation. The store's outbox remembers what a run leaves undone. */
export class Notifier {
  readonly #started = new Set<number>();
  #running = 0;

  constructor(private readonly conversationId: string) {}

  get busy(): boolean {
    return this.#running > 0;
  }

  start(outbox: number[]): void {
    for (const offset of outbox) {
      if (this.#started.has(offset) || this.#running >= AT_ONCE) continue;
      this.#started.add(offset);
      this.#running++;
      const { notify } = inBackground(`Notify of event ${offset}`);
      // The step that brought this outbox may have been interrupted.
      void CancellationScope.nonCancellable(() => notify({ conversationId: this.conversationId, offset }))
        .catch(() => [])
        .then((rest) => {
          this.#running--;
          this.start(rest);
        });
    }
  }
}
