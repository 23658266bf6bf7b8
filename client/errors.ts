import { CodedError } from '../contract/coded-error';
import { CODES, type ErrorCode } from '../contract/codes';

/** The client refused its arguments, and sent nothing. */
export class InvalidInputError extends CodedError {
  override name = 'InvalidInputError';
  readonly code: ErrorCode = 'invalid_input';
}

export class ClosedError extends InvalidInputError {
  override name = 'ClosedError';
  override readonly code = 'closed';
}

export class QueueFullError extends InvalidInputError {
  override name = 'QueueFullError';
  override readonly code = 'queue_full';

  constructor(
    readonly conversationId: string,
    limit: number,
  ) {
    super(CODES.queue_full.words(conversationId, limit));
  }
}

/** Another deployment in the namespace has a conversation with this id. */
export class IdTakenError extends InvalidInputError {
  override name = 'IdTakenError';
  override readonly code = 'id_taken';

  constructor(
    readonly conversationId: string,
    taskQueue: string,
  ) {
    super(CODES.id_taken.words(conversationId, taskQueue));
  }
}

/** The conversation's agent looks like a misspelling of one that the workers have. What was sent to it is kept. */
export class UnknownAgentError extends CodedError {
  override name = 'UnknownAgentError';
  readonly code = 'unknown_agent';

  constructor(
    readonly conversationId: string,
    readonly agent: string,
    readonly agents: string[],
  ) {
    super(CODES.unknown_agent.words(conversationId, agent, agents));
  }
}

export class UnreachableError extends CodedError {
  override name = 'UnreachableError';
  readonly code = 'unreachable';

  constructor(address = 'localhost:7233', cause?: unknown) {
    super(CODES.unreachable.words(address), { cause });
  }
}
