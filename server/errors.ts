import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import { isCodedError } from '../contract/coded-error';
import { CODES, type ErrorCode } from '../contract/codes';

const GENERAL_CODES = ['unauthenticated', 'not_allowed', 'not_found', 'too_large', 'rate_limited'] as const;

export class HttpError extends Error {
  constructor(
    readonly statusCode: number,
    message: string,
    readonly code = generalCodeOf(statusCode),
  ) {
    super(message);
  }
}

/** Only refusals are explained. What went wrong inside stays in the log. */
export function sendError(error: FastifyError, request: FastifyRequest, reply: FastifyReply): FastifyReply {
  const { statusCode, code, message } = asHttpError(error, request);
  if (statusCode === 401) reply.header('www-authenticate', 'Bearer');
  if (statusCode < 500) return reply.code(statusCode).send({ error: message, code });
  request.log.error({ error }, 'A request failed');
  return reply.code(CODES.unavailable.status).send({ error: CODES.unavailable.words, code: 'unavailable' });
}

function asHttpError(error: Error & { statusCode?: number }, request: FastifyRequest): HttpError {
  if (error instanceof HttpError) return error;
  if (isCodedError(error)) return new HttpError(CODES[error.code].status, error.message, error.code);
  if (error.statusCode !== 413) return new HttpError(error.statusCode ?? 500, error.message);
  return new HttpError(413, `The body must be at most ${request.routeOptions.bodyLimit} bytes.`);
}

function generalCodeOf(status: number): ErrorCode {
  return GENERAL_CODES.find((code) => CODES[code].status === status) ?? 'invalid_input';
}
