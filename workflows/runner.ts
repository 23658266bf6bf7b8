import { CancellationScope, isCancellation } from '@temporalio/workflow';
import type { Journal } from './journal';
import { nextStep, type ActivityStep } from './next-step';
import { perform } from './steps';
import { beginTurn, endTurn } from './turn';

/** Runs one step at a time beside the loop, which stays free to judge signals. */
export class Runner {
  #current: { step: ActivityStep; scope: CancellationScope; done: Promise<void> } | undefined;
  #idleSince: number | undefined;
  finished = false;

  constructor(private readonly journal: Journal) {}

  get busy(): boolean {
    return this.#current !== undefined;
  }

  /** Begins and ends turns until a step that needs an activity is due, and starts that. */
  startNext(): void {
    const { state } = this.journal;
    if (state.turn && this.#idleSince) state.turn.since += Date.now() - this.#idleSince;
    for (let step; !this.busy && (step = nextStep(state));) {
      if (step.do === 'begin_turn') beginTurn(state);
      else if (step.do === 'stop_turn') endTurn(state, step.reason);
      else this.#start(step);
    }
    this.#idleSince = this.busy ? undefined : Date.now();
  }

  #start(step: ActivityStep): void {
    const scope = new CancellationScope();
    const done = scope.run(() => perform(step, this.journal));
    const finish = () => (this.finished = true);
    done.then(finish, finish);
    this.#current = { step, scope, done };
  }

  /** Gives up a model call or reads. A write is always seen through. */
  interrupt(): void {
    if (this.#current?.step.do === 'ask' || this.#current?.step.do === 'review') this.#current.scope.cancel();
  }

  /** Clears a finished step, passing on a fault in it. */
  async collect(): Promise<void> {
    if (!this.finished) return;
    await this.#current?.done.catch((error: unknown) => {
      if (!isCancellation(error)) throw error;
    });
    this.#current = undefined;
    this.finished = false;
  }
}
