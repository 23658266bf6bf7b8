/** Does every step in turn, also after one has failed. Then throws that error, or all of them together. */
export async function doAll(steps: Iterable<() => unknown>): Promise<void> {
  const errors: unknown[] = [];
  for (const step of steps) {
    try {
      await step();
    } catch (error) {
      errors.push(error);
    }
  }
  if (errors.length === 1) throw errors[0];
  if (errors.length > 1)
    throw new AggregateError(errors, `${errors.length} steps failed. The first: ${String(errors[0])}`);
}
