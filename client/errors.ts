/** The client refused its arguments, and sent nothing. */
export class InvalidInputError extends Error {
  override name = 'InvalidInputError';
}

export function unreachable(address: string | undefined, cause: unknown): Error {
  const where = address ?? 'localhost:7233';
  return new Error(`Temporal does not answer at ${where}. Start it with "holdline dev", or set TEMPORAL_ADDRESS.`, {
    cause,
  });
}
