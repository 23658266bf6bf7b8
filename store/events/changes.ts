import type { Backend } from '../backends/backend';

/** Tells this process's readers when their conversation may have changed. */
export class Changes {
  readonly #watchers = new Map<string, Set<() => void>>();
  #stopWatching: (() => void) | undefined;
  #hasEnded = false;

  constructor(private readonly backend: Backend) {}

  /** Yields at once, and then after each change or `everyMs` of quiet, until `signal` aborts or the store closes. */
  async *of(id: string, signal?: AbortSignal, everyMs = 60_000): AsyncGenerator<void, void> {
    let hasChanged = true;
    let wake = (): void => undefined;
    const watcher = () => {
      hasChanged = true;
      wake();
    };
    if (this.#hasEnded) return;
    const unwatch = this.#watch(id, watcher);
    signal?.addEventListener('abort', watcher);
    try {
      while (!this.#isOver(signal)) {
        if (hasChanged) {
          hasChanged = false;
          yield;
          continue;
        }
        // It also keeps the process alive, for just as long as someone waits.
        const timer = setTimeout(watcher, everyMs);
        await new Promise<void>((resolve) => (wake = resolve));
        clearTimeout(timer);
      }
    } finally {
      signal?.removeEventListener('abort', watcher);
      unwatch();
    }
  }

  /** Without an id, every reader looks again. */
  announce(id?: string): void {
    const concerned = id === undefined ? this.#watchers.values() : [this.#watchers.get(id) ?? []];
    for (const watchers of concerned) for (const watcher of watchers) watcher();
  }

  end(): void {
    this.#hasEnded = true;
    this.#leaveBackend();
    this.announce();
  }

  #isOver(signal: AbortSignal | undefined): boolean {
    return this.#hasEnded || Boolean(signal?.aborted);
  }

  #watch(id: string, watcher: () => void): () => void {
    const watchers = this.#watchers.get(id) ?? new Set();
    this.#watchers.set(id, watchers.add(watcher));
    this.#stopWatching ??= this.backend.watch(
      (changed) => this.announce(changed),
      () => [...this.#watchers.keys()],
    );
    return () => {
      watchers.delete(watcher);
      if (watchers.size === 0) this.#watchers.delete(id);
      if (this.#watchers.size === 0) this.#leaveBackend();
    };
  }

  #leaveBackend(): void {
    this.#stopWatching?.();
    this.#stopWatching = undefined;
  }
}
