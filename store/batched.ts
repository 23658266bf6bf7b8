import { setImmediate } from 'node:timers/promises';

const MOST_AT_ONCE = 250;

/**
 * Turns a query for many into a function for one. The calls that are made at the same moment, or while a batch is
 * under way, share the next batch. `runBatch` gives a result for each input, in their order.
 */
export function batched<Input, Output>(runBatch: (inputs: Input[]) => Promise<Output[]>) {
  const waiting: { input: Input; resolve: (output: Output) => void; reject: (error: unknown) => void }[] = [];
  let isRunning = false;

  async function runAll(): Promise<void> {
    isRunning = true;
    while (waiting.length > 0) {
      await setImmediate();
      const calls = waiting.splice(0, MOST_AT_ONCE);
      await runBatch(calls.map(({ input }) => input)).then(
        (outputs) => outputs.forEach((output, index) => calls[index]?.resolve(output)),
        (error: unknown) => calls.forEach(({ reject }) => reject(error)),
      );
    }
    isRunning = false;
  }

  return (input: Input) =>
    new Promise<Output>((resolve, reject) => {
      waiting.push({ input, resolve, reject });
      if (!isRunning) void runAll();
    });
}
