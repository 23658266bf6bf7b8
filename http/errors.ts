import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';

export class HttpError extends Error {
  constructor(
    readonly statusCode: number,
    message: string,
  ) {
    super(message);
  }
}

const STATUS_OF: Record<string, number> = {
  InvalidInputError: 400,
  ClosedError: 409,
  IdTakenError: 409,
  QueueFullError: 429,
  UnknownConversationError: 404,
};

/** Only refusals are explained. What went wrong inside stays in the log. */
export function sendError(error: FastifyError, request: FastifyRequest, reply: FastifyReply): FastifyReply {
  const status = STATUS_OF[error.name] ?? error.statusCode ?? 500;
  if (status === 401) reply.header('www-authenticate', 'Bearer');
  if (status === 413 && !(error instanceof HttpError))
    return reply.code(413).send({ error: `The body must be at most ${request.routeOptions.bodyLimit} bytes.` });
  if (status < 500) return reply.code(status).send({ error: error.message });
  request.log.error({ error }, 'A request failed');
  return reply.code(503).send({ error: 'The service cannot answer right now. Try again in a moment.' });
}
