/** What has been opened, to be closed in the opposite order. */
export class Cleanups {
  readonly #steps: (() => unknown)[] = [];

  add(...steps: (() => unknown)[]): void {
    this.#steps.push(...steps);
  }

  async run(): Promise<void> {
    for (let step; (step = this.#steps.pop());) await step();
  }

  /** Closes everything if `work` fails. */
  async guard<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      await this.run();
      throw error;
    }
  }
}
