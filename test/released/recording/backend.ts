/** Something slow that a scenario ends when it chooses. */
export interface Hold {
  reached: Promise<void>;
  release: () => void;
}

/** What the agent's own code calls. A scenario holds or fails its points, such as `refund.run` and `notify`. */
export class Backend {
  readonly #behaviours = new Map<string, (() => unknown)[]>();
  readonly #holds: Hold[] = [];

  /** Plays the next behaviour that was planned for the point, if any. */
  async pass(point: string): Promise<unknown> {
    return this.#behaviours.get(point)?.shift()?.();
  }

  answer(point: string, result: unknown): void {
    this.#plan(point, () => result);
  }

  fail(point: string, times = 1): void {
    for (let count = 0; count < times; count++) this.#plan(point, () => Promise.reject(new Error('Lost on purpose')));
  }

  hold(point: string, result?: unknown): Hold {
    let reach, release;
    const reached = new Promise<void>((resolve) => (reach = resolve));
    const released = new Promise<void>((resolve) => (release = resolve));
    this.#plan(point, async () => {
      reach();
      await released;
      return result;
    });
    this.#holds.push({ reached, release });
    return { reached, release };
  }

  releaseAll(): void {
    this.#behaviours.clear();
    for (const { release } of this.#holds) release();
  }

  #plan(point: string, behaviour: () => unknown) {
    this.#behaviours.set(point, [...(this.#behaviours.get(point) ?? []), behaviour]);
  }
}
