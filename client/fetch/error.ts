import type { ErrorCode } from '../../contract/codes';

/** A request that was refused, or that got no answer. */
export class HoldlineError extends Error {
  override name = 'HoldlineError';
  /** Stays the same from release to release. `unexpected_answer`: it is not from Holdline's API, but from a proxy, say. */
  readonly code: ErrorCode | 'no_answer' | 'unexpected_answer';
  /** Seconds to wait, where the server has said. */
  retryAfter?: number;
  /** The idempotency key that was sent. Give it as `id` to send the same thing again without its counting twice. */
  id?: string;

  constructor(
    message: string,
    /** The HTTP status. 0 if no answer came, and then the request may still have been carried out. */
    readonly status: number,
    options?: { cause?: unknown; code?: ErrorCode },
  ) {
    super(message, options);
    this.code = options?.code ?? (status === 0 ? 'no_answer' : 'unexpected_answer');
  }
}

/** Whether the same request may succeed later. */
export function isTemporary(error: unknown): error is HoldlineError {
  return error instanceof HoldlineError && ([0, 408, 429].includes(error.status) || error.status >= 500);
}

export const notSent = (why: string, cause?: unknown) =>
  new HoldlineError(`Nothing was sent: ${why}.`, 400, { cause, code: 'invalid_input' });
