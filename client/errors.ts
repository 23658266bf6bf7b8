import { noSuchAgent } from '../contract/agent-names';

/** The client refused its arguments, and sent nothing. */
export class InvalidInputError extends Error {
  override name = 'InvalidInputError';
}

export class ClosedError extends InvalidInputError {
  override name = 'ClosedError';
}

export class QueueFullError extends InvalidInputError {
  override name = 'QueueFullError';

  constructor(
    readonly conversationId: string,
    limit: number,
  ) {
    super(
      `The message was not sent: ${limit} messages already wait for an answer in conversation ${conversationId}. Send it again when they have been answered.`,
    );
  }
}

/** Another deployment in the namespace has a conversation with this id. */
export class IdTakenError extends InvalidInputError {
  override name = 'IdTakenError';

  constructor(
    readonly conversationId: string,
    taskQueue: string,
  ) {
    super(
      `Conversation ${conversationId} is in use by another deployment in this namespace, on task queue "${taskQueue}". Choose another id, or give each deployment its own namespace.`,
    );
  }
}

/** The conversation's agent looks like a misspelling of one that the workers have. What was sent to it is kept. */
export class UnknownAgentError extends Error {
  override name = 'UnknownAgentError';

  constructor(
    readonly conversationId: string,
    readonly agent: string,
    readonly agents: string[],
  ) {
    super(
      `Conversation ${conversationId} gets no answer. ${noSuchAgent(agent, agents)} Start a conversation with one of those, or a worker that has this one.`,
    );
  }
}

export class UnreachableError extends Error {
  override name = 'UnreachableError';

  constructor(address = 'localhost:7233', cause?: unknown) {
    super(`Temporal does not answer at ${address}. Start it with "holdline dev", or set TEMPORAL_ADDRESS.`, { cause });
  }
}
