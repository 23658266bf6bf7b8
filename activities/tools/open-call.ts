import { directedIn } from '../../agent/directive';
import type { Principal, Tool } from '../../agent/tool';
import type { CallInput } from '../../contract/activities';
import type { CallReport, Directive } from '../../contract/calls';
import { readConversation } from '../../store/conversations';
import { findCall, readCall, toolUseOf, updateCall, type ToolUse } from '../../store/ledger';
import type { CallRow, Locked, Scope } from '../../store/schema';
import type { Store } from '../../store/store';
import { OutOfStepError } from '../backups/in-step';
import type { Notices } from '../notice';
import { noticesOf, type LoadedAgent, type Services } from '../services';
import { countAttempt } from './attempts';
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
  notices: Notices;
  attempt: number;
}

/** An activity that the workflow cannot do without passes `endless`, and never runs out of attempts. */
export async function openCall(
  services: Services,
  { conversationId, toolUseId }: CallInput,
  { endless = false } = {},
): Promise<OpenCall> {
  const { store, agents } = services;
  const scope = store.scope(conversationId);
  const [conversation, row] = await Promise.all([readConversation(scope), findCall(scope, toolUseId)]);
  if (!row) throw new OutOfStepError('store');
  const attempt = endless ? 1 : await countAttempt(store, conversationId, row);
  const block = toolUseOf(row);
  const agent = agents.get(conversation.agent);
  const tool = agent?.tools.find(({ name }) => name === (block.toolset_name ?? block.name));
  const principal = JSON.parse(conversation.principal) as Principal;
  return { store, scope, row, block, agent, tool, principal, attempt, notices: noticesOf(services, conversation) };
}

export function reportOf(row: CallRow): CallReport | undefined {
  const write = row.started_at ? { fingerprint: row.fingerprint ?? undefined } : undefined;
  const directive = row.directive ? (JSON.parse(row.directive) as Directive | null) : undefined;
  return row.outcome ? { kind: 'closed', outcome: row.outcome, write, directive } : undefined;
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
  const { directive, result } = directedIn(value) ?? { directive: null, result: value };
  const content = JSON.stringify(toContent(result, call.agent?.maxResultLength ?? Infinity));
  await updateCall(locked, call.block.id, { outcome, content, directive: JSON.stringify(directive) });
  return { kind: 'closed', outcome, directive };
}

/** Closes a call that has not started. If another attempt has started it meanwhile, that attempt decides. */
export function refuse(call: OpenCall, why: unknown): Promise<CallReport> {
  return call.store.write(call.scope.id, async (locked) => {
    const { started_at, outcome } = await readCall(locked, call.block.id);
    if (started_at && !outcome) throw new Error(`Another attempt has started call ${call.block.id}.`);
    return settle(locked, call, 'failed', why);
  });
}
