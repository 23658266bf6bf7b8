import { WorkflowExecutionAlreadyStartedError, type Client } from '@temporalio/client';
import type { ConversationInput } from '../workflows/conversation';
import type { SignalName } from '../workflows/signals';
import { unreachable } from './errors';

export const workflowIdOf = (conversationId: string) => `holdline-${conversationId}`;

/** The client's side of Temporal. */
export class Workflows {
  constructor(
    readonly temporal: Client,
    private readonly taskQueue: string,
    private readonly address: string | undefined,
  ) {}

  async start(conversationId: string): Promise<void> {
    await this.#connect();
    try {
      await this.temporal.workflow.start('conversation', this.#options(conversationId));
    } catch (error) {
      if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
    }
  }

  /** Wakes a dormant conversation if need be. Returns the id of the run that took the signal. */
  async signal(conversationId: string, signal: SignalName, payload: unknown): Promise<string> {
    await this.#connect();
    const options = { ...this.#options(conversationId), signal, signalArgs: [payload] };
    return (await this.temporal.workflow.signalWithStart('conversation', options)).signaledRunId;
  }

  close(): Promise<void> {
    return this.temporal.connection.close();
  }

  #options(conversationId: string) {
    const input: ConversationInput = { conversationId };
    return { workflowId: workflowIdOf(conversationId), taskQueue: this.taskQueue, args: [input] };
  }

  async #connect(): Promise<void> {
    await this.temporal.connection.ensureConnected().catch((error: unknown) => {
      throw unreachable(this.address, error);
    });
  }
}
