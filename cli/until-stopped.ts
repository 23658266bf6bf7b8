/** Resolves at the first signal to stop. npm passes Ctrl-C on a second time, so only a later one stops at once. */
export function untilStopped(): Promise<void> {
  let firstAt: number | undefined;
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
      process.on(signal, () => {
        firstAt ??= Date.now();
        if (signal === 'SIGINT' && Date.now() - firstAt > 1_000) process.exit(130);
        resolve();
      });
    }
  });
}
