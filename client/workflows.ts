import {
  Client,
  Connection,
  isGrpcServiceError,
  WorkflowExecutionAlreadyStartedError,
  WorkflowNotFoundError,
} from '@temporalio/client';
import type { SignalName } from '../contract/signals';
import type { ConversationInput } from '../contract/workflow';
import { UnreachableError } from './errors';
import type { resolveSettings } from './settings';
import { traced } from './traced';

const TIMEOUT_MS = 5_000;
/** gRPC's DEADLINE_EXCEEDED and UNAVAILABLE. */
const NO_ANSWER: number[] = [4, 14];
const NOT_FOUND = 5;

const PREFIX = 'holdline-';
export const workflowIdOf = (conversationId: string) => PREFIX + conversationId;
export const conversationIdOf = (workflowId: string) => workflowId.slice(PREFIX.length);

/** The client's side of Temporal. */
export class Workflows {
  readonly connection: Connection;
  readonly temporal: Client;
  private readonly taskQueue: string;
  private readonly address: string | undefined;

  constructor({ connection, namespace, dataConverter, taskQueue }: ReturnType<typeof resolveSettings>) {
    // gRPC's own pause between attempts grows to two minutes, long after a restarted server is back.
    this.connection = Connection.lazy({ ...connection, channelArgs: { 'grpc.max_reconnect_backoff_ms': 2_000 } });
    this.temporal = new Client({ connection: this.connection, namespace, dataConverter });
    this.taskQueue = taskQueue;
    this.address = connection.address;
  }

  /** Returns the id of the run, if this call began one. */
  async start(conversationId: string): Promise<string | undefined> {
    const start = () => this.temporal.workflow.start('conversation', this.#options(conversationId));
    try {
      return (await traced('start', conversationId, () => this.#call(start))).firstExecutionRunId;
    } catch (error) {
      if (error instanceof WorkflowExecutionAlreadyStartedError) return undefined;
      throw error;
    }
  }

  /** Wakes a dormant conversation if need be. Returns the id of the run that took the signal. */
  async signal(conversationId: string, signal: SignalName, payload: unknown): Promise<string> {
    const options = { ...this.#options(conversationId), signal, signalArgs: [payload] };
    const send = () => this.temporal.workflow.signalWithStart('conversation', options);
    return (await traced(signal, conversationId, () => this.#call(send))).signaledRunId;
  }

  /** The conversations on this task queue whose runs match a visibility query. */
  async *list(query: string): AsyncGenerator<string> {
    const ours = `WorkflowType = 'conversation' AND TaskQueue = ${JSON.stringify(this.taskQueue)} AND ${query}`;
    for await (const { workflowId } of this.temporal.workflow.list({ query: ours })) yield conversationIdOf(workflowId);
  }

  /** Deletes the newest run, those given, and any others that Temporal lists. */
  async delete(conversationId: string, knownRuns: string[]): Promise<void> {
    const { workflow, workflowService, options } = this.temporal;
    const workflowId = workflowIdOf(conversationId);
    const newest = await this.#unlessGone(() => workflow.getHandle(workflowId).describe());
    if (newest?.status.name === 'RUNNING')
      await this.#unlessGone(() => workflow.getHandle(workflowId).terminate('Erased'));
    const runs = new Set([...knownRuns, ...(newest ? [newest.runId] : [])]);
    for await (const { runId } of workflow.list({ query: `WorkflowId = "${workflowId}"` })) runs.add(runId);
    for (const runId of runs) {
      await this.#unlessGone(() =>
        workflowService.deleteWorkflowExecution({
          namespace: options.namespace,
          workflowExecution: { workflowId, runId },
        }),
      );
    }
  }

  async ping(): Promise<void> {
    await this.#call(() => this.temporal.workflowService.getSystemInfo({}));
  }

  close(): Promise<void> {
    return this.connection.close();
  }

  #options(conversationId: string) {
    const input: ConversationInput = { conversationId };
    return { workflowId: workflowIdOf(conversationId), taskQueue: this.taskQueue, args: [input] };
  }

  #unlessGone<T>(request: () => Promise<T>): Promise<T | undefined> {
    return this.#call(request).catch((error: unknown) => {
      const isGone =
        error instanceof WorkflowNotFoundError || (isGrpcServiceError(error) && (error.code as number) === NOT_FOUND);
      if (isGone) return undefined;
      throw error;
    });
  }

  async #call<T>(request: () => Promise<T>): Promise<T> {
    try {
      return await this.temporal.withDeadline(Date.now() + TIMEOUT_MS, request);
    } catch (error) {
      const { cause = error } = error as Error;
      throw isGrpcServiceError(cause) && NO_ANSWER.includes(cause.code)
        ? new UnreachableError(this.address, error)
        : error;
    }
  }
}
