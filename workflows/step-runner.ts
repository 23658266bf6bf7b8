import { CancellationScope, isCancellation } from '@temporalio/workflow';
import { nextStep, type Step } from './rules/next-step';
import type { State } from './rules/state';

/** Runs one step at a time beside the loop, which stays free to judge signals. */
export class StepRunner {
  #current: { step: Step; scope: CancellationScope; done: Promise<void> } | undefined;
  #idleSince: number | undefined;
  hasFinished = false;

  constructor(private readonly state: State) {}

  get busy(): boolean {
    return this.#current !== undefined;
  }

  /** Starts the step that is due, unless one is under way. That one is cut short if its turn is stopping. */
  startNext(perform: (step: Step) => Promise<void>): void {
    const { state } = this;
    if (state.turn?.stopping) this.#interrupt();
    // The time that a turn spends waiting for people does not count towards its length.
    if (state.turn && this.#idleSince) state.turn.since += Date.now() - this.#idleSince;
    const step = this.busy ? undefined : nextStep(state, Date.now());
    if (step) {
      const scope = new CancellationScope();
      const done = scope.run(() => perform(step));
      const finish = () => (this.hasFinished = true);
      done.then(finish, finish);
      this.#current = { step, scope, done };
    }
    this.#idleSince = this.busy ? undefined : Date.now();
  }

  /** Gives up a model call or reads. A write is always seen through. */
  #interrupt(): void {
    if (this.#current?.step.do === 'ask' || this.#current?.step.do === 'review') this.#current.scope.cancel();
  }

  /** Clears a finished step, passing on a fault in it. */
  async collect(): Promise<void> {
    if (!this.hasFinished) return;
    await this.#current?.done.catch((error: unknown) => {
      if (!isCancellation(error)) throw error;
    });
    this.#current = undefined;
    this.hasFinished = false;
  }
}
