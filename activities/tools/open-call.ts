import { hash } from 'node:crypto';
import { ApplicationFailure, Context, log } from '@temporalio/activity';
import stringify from 'safe-stable-stringify';
import { role as roleSchema, type Principal, type Tool, type ToolContext } from '../../agent/tool';
import { toolContent, type ContentBlock } from '../../agent/tool-content';
import { isToolError } from '../../agent/tool-error';
import type { CallInput } from '../../contract/activities';
import type { CallReport, Gate, Write } from '../../contract/calls';
import { readConversation } from '../../store/conversations';
import { readCall, toolUseOf, updateCall, type ToolUse } from '../../store/ledger';
import type { CallRow, Locked, Scope } from '../../store/schema';
import type { Store } from '../../store/store';
import type { LoadedAgent, Services } from '../services';
import { cut, describe } from '../text';
import { toContent } from './content';

/** A call from the ledger, with the tool that this worker has for it. */
export interface OpenCall {
  store: Store;
  scope: Scope;
  row: CallRow;
  block: ToolUse;
  principal: Principal;
  agent: LoadedAgent | undefined;
  tool: Tool | undefined;
}

const TOOL_ATTEMPTS = 5;
const MAX_SUMMARY_LENGTH = 500;

export async function openCall(
  { store, agents }: Services,
  { conversationId, toolUseId }: CallInput,
): Promise<OpenCall> {
  const scope = store.scope(conversationId);
  const [conversation, row] = await Promise.all([readConversation(scope), readCall(scope, toolUseId)]);
  const block = toolUseOf(row);
  const agent = agents.get(conversation.agent);
  const tool = agent?.tools.find(({ name }) => name === (block.toolset_name ?? block.name));
  return { store, scope, row, block, agent, tool, principal: JSON.parse(conversation.principal) as Principal };
}

/** Runs the user's code under the tool's timeout. Code that ignores its signal goes on, but is not waited for. */
export function withinTimeout<T>(
  call: OpenCall,
  tool: Tool,
  work: (context: ToolContext) => T | Promise<T>,
): Promise<T> {
  const { principal, scope, block } = call;
  const timeout = new AbortController();
  const context = {
    principal,
    conversationId: scope.id,
    toolUseId: block.id,
    toolName: block.name,
    idempotencyKey: hash('sha256', JSON.stringify([scope.id, block.id])).slice(0, 32),
    abortSignal: timeout.signal,
  };
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      const error = new Error(`Tool "${tool.name}" did not finish within ${tool.timeout} ms.`);
      reject(error);
      timeout.abort(error);
    }, tool.timeout);
    void (async () => work(context))()
      .then(resolve, reject)
      .finally(() => clearTimeout(timer));
  });
}

/** The approval that this input needs under today's definition, if any. */
export async function gateOf(
  { name, approval }: Tool,
  input: unknown,
  context: ToolContext,
): Promise<Gate | undefined> {
  // Only a plain `false` opens the gate, so a `when` that forgets to return keeps it shut.
  if (!approval || (await approval.when?.(input, context)) === false) return undefined;
  const summary = (await approval.summary?.(input, context)) ?? `Run ${name}`;
  const { from, remindAfter, expiresAfter } = approval;
  // A function that gives no role throws here, and does not fall back to any member of staff.
  const role =
    typeof approval.role === 'function' ? roleSchema.parse(await approval.role(input, context)) : approval.role;
  return { from, role, summary: cut(summary, MAX_SUMMARY_LENGTH), remindAfter, expiresAfter };
}

export function writeOf({ block }: OpenCall, tool: Tool, input: unknown): Write | undefined {
  if (tool.effect === 'read') return undefined;
  return tool.repeatable
    ? {}
    : { fingerprint: hash('sha256', stringify([block.name, input]), 'base64url').slice(0, 22) };
}

export function reportOf(row: CallRow): CallReport | undefined {
  const write = row.started_at ? { fingerprint: row.fingerprint ?? undefined } : undefined;
  return row.outcome ? { kind: 'closed', outcome: row.outcome, write } : undefined;
}

/** Records the outcome, unless the call has one. Returns the one that stands. */
export async function settle(
  locked: Locked,
  call: OpenCall,
  outcome: 'done' | 'failed',
  value: unknown,
): Promise<CallReport> {
  const earlier = reportOf(await readCall(locked, call.block.id));
  if (earlier) return earlier;
  const content = JSON.stringify(toContent(value, call.agent?.maxResultLength ?? Infinity));
  await updateCall(locked, call.block.id, { outcome, content });
  return { kind: 'closed', outcome };
}

/** Closes a call that has not started. If another attempt has started it meanwhile, that attempt decides. */
export function refuse(call: OpenCall, why: unknown): Promise<CallReport> {
  return call.store.write(call.scope.id, async (locked) => {
    const { started_at, outcome } = await readCall(locked, call.block.id);
    if (started_at && !outcome) throw new Error(`Another attempt has started call ${call.block.id}.`);
    return settle(locked, call, 'failed', why);
  });
}

/** The message of a `ToolError`, which Claude may read. Anything else is thrown on. */
export function refusalIn(error: unknown, call: OpenCall): string {
  if (!isToolError(error)) throw toolFailure(error, call);
  return error.message.trim() || 'The tool refused this call.';
}

/** Like `refusalIn`, but keeps the blocks that the SDK's own `ToolError` can carry. */
export function errorResultOf(error: unknown, call: OpenCall): unknown {
  const message = refusalIn(error, call);
  const { content } = error as { content?: string | ContentBlock[] };
  return Array.isArray(content) ? toolContent(content) : message;
}

/** Logs a fault in the user's code, and gives the failure that Temporal retries. Claude sees neither. */
export function toolFailure(error: unknown, { block }: OpenCall): ApplicationFailure {
  log.error(`Tool "${block.name}" failed`, { toolUseId: block.id, error });
  const nonRetryable = Context.current().info.attempt >= TOOL_ATTEMPTS;
  return ApplicationFailure.create({ message: describe(error), type: 'ToolFailure', nonRetryable });
}
