import { doAll } from '../client/do-all';

/** What has been opened, to be closed in the opposite order. */
export class Cleanups {
  readonly #steps: (() => unknown)[] = [];

  add(...steps: (() => unknown)[]): void {
    this.#steps.push(...steps);
  }

  /** A step that fails keeps no other from its turn. */
  run(): Promise<void> {
    return doAll(this.#steps.splice(0).reverse());
  }

  /** Closes everything if `work` fails. Its error counts for more than a clean-up's. */
  async guard<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      await this.run().catch(() => undefined);
      throw error;
    }
  }
}
