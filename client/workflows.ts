import { isGrpcServiceError, WorkflowExecutionAlreadyStartedError, type Client } from '@temporalio/client';
import type { ConversationInput } from '../workflows/conversation';
import type { SignalName } from '../workflows/signals';
import { UnreachableError } from './errors';

const PATIENCE_MS = 5_000;
/** gRPC's DEADLINE_EXCEEDED and UNAVAILABLE. */
const NO_ANSWER: number[] = [4, 14];

export const workflowIdOf = (conversationId: string) => `holdline-${conversationId}`;

/** The client's side of Temporal. */
export class Workflows {
  constructor(
    readonly temporal: Client,
    private readonly taskQueue: string,
    private readonly address: string | undefined,
  ) {}

  async start(conversationId: string): Promise<void> {
    try {
      await this.#call(() => this.temporal.workflow.start('conversation', this.#options(conversationId)));
    } catch (error) {
      if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
    }
  }

  /** Wakes a dormant conversation if need be. Returns the id of the run that took the signal. */
  async signal(conversationId: string, signal: SignalName, payload: unknown): Promise<string> {
    const options = { ...this.#options(conversationId), signal, signalArgs: [payload] };
    return (await this.#call(() => this.temporal.workflow.signalWithStart('conversation', options))).signaledRunId;
  }

  async ping(): Promise<void> {
await this.#call(() => this.temporal.workflowService.getSystemInfo({}));
}

close(): Promise<void> {
    return this.temporal.connection.close();
  }

  #options(conversationId: string) {
    const input: ConversationInput = { conversationId };
    return { workflowId: workflowIdOf(conversationId), taskQueue: this.taskQueue, args: [input] };
  }

  async #call<T>(request: () => Promise<T>): Promise<T> {
    try {
      return await this.temporal.withDeadline(Date.now() + PATIENCE_MS, request);
    } catch (error) {
      const { cause = error } = error as Error;
      throw isGrpcServiceError(cause) && NO_ANSWER.includes(cause.code) ? new UnreachableError(this.address, error) : error;
    }
  }
}
