/** The client refused its arguments, and sent nothing. */
export class InvalidInputError extends Error {
  override name = 'InvalidInputError';
}

export class ClosedError extends InvalidInputError {
  override name = 'ClosedError';
}

export class UnreachableError extends Error {
  override name = 'UnreachableError';

  constructor(address = 'localhost:7233', cause?: unknown) {
    super(`Temporal does not answer at ${address}. Start it with "holdline dev", or set TEMPORAL_ADDRESS.`, { cause });
  }
}
