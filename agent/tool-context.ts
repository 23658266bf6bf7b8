export type Awaitable<T> = T | Promise<T>;

/** The customer, as the code that started the conversation gave it. The model cannot change it. */
export interface Principal {
  id: string;
  [attribute: string]: unknown;
}

export interface ToolContext {
  principal: Principal;
  conversationId: string;
  toolUseId: string;
  /** The name that Claude called. */
  toolName: string;
  /** The same on every attempt at this call. Pass it to your backend. */
  idempotencyKey: string;
  /** Fires when the tool's timeout passes. */
  abortSignal: AbortSignal;
  /** In `run`: the `terms` that were approved, as JSON gives them back. Of several steps', the last. */
  terms?: unknown;
}
