import type { Tool } from '../../agent/tool';
import type { CallInput, EditReport } from '../../contract/activities';
import type { CallReport, Write } from '../../contract/calls';
import { lastStarted, markReviewed, updateCall } from '../../store/ledger';
import { isOnBranch, readEntry } from '../../store/transcript';
import { readRoot } from '../claude/freeze';
import { retryElsewhere } from '../missing';
import type { Services } from '../services';
import { cut } from '../text';
import {
  errorResultOf,
  gateOf,
  openCall,
  refusalIn,
  refuse,
  reportOf,
  settle,
  withinTimeout,
  writeOf,
  type OpenCall,
} from './open-call';
import { recover } from './recover-call';

/** The first look at a call. A read that needs no approval is run; nothing else has any effect. */
export async function reviewCall(services: Services, input: CallInput): Promise<CallReport> {
  const call = await openCall(services, input);
  const { row, block, tool } = call;
  const earlier = reportOf(row);
  if (earlier) return earlier;
  if (row.started_at) return recover(call, false);

  const offered = await offeredTools(call);
  if (!offered.includes(block.name) && !block.toolset_name) {
    return refuse(
      call,
      `There is no tool named ${block.name}. Use one of these, or answer without it: ${offered.join(', ')}.`,
    );
  }
  if (!tool) return refuseGone(call);

  let write: Write | undefined = tool.effect === 'read' ? undefined : {};
  try {
    const parsed = await withinTimeout(call, tool, () => tool.parse(block.input));
    write = writeOf(call, tool, parsed);
    return { write, ...((await abandonedTwin(call, write)) ?? (await review(call, tool, parsed))) };
  } catch (error) {
    return { ...(await refuse(call, errorResultOf(error, call))), write };
  }
}

/** A reply's calls side by side in one activity, which is cheaper than one each. A call that fails gives null. */
export async function reviewCalls(
  services: Services,
  { conversationId, toolUseIds }: { conversationId: string; toolUseIds: string[] },
): Promise<(CallReport | null)[]> {
  // Temporal does not count attempts at a local activity that kill their worker, so a call gets only one.
  const fresh = await markReviewed(services.store.scope(conversationId), toolUseIds);
  return Promise.all(
    toolUseIds.map(async (toolUseId) =>
      fresh.includes(toolUseId) ? reviewCall(services, { conversationId, toolUseId }).catch(() => null) : null,
    ),
  );
}

/** Puts an approver's edit through everything that Claude's input goes through. */
export async function reviewEdit(services: Services, edit: CallInput & { input: unknown }): Promise<EditReport> {
  const call = await openCall(services, edit);
  const { tool, block } = call;
  if (!tool) {
    retryElsewhere(`tool "${block.name}"`);
    return { problem: `Tool "${block.name}" no longer exists.` };
  }
  return withinTimeout(call, tool, async (context) => {
    const input = await tool.parse(edit.input);
    await tool.check?.(input, context);
    return { gate: await gateOf(tool, input, context), write: writeOf(call, tool, input) };
  }).catch((error: unknown) => ({ problem: cut(refusalIn(error, call), 1_000) }));
}

export function refuseGone(call: OpenCall): Promise<CallReport> {
  retryElsewhere(`tool "${call.block.name}"`);
  return refuse(
    call,
    `The tool ${call.block.name} is no longer available, so nothing was done. Tell the customer, and do not call it again.`,
  );
}

async function review(call: OpenCall, tool: Tool, input: unknown): Promise<CallReport> {
  const found = await withinTimeout(call, tool, async (context) => {
    // A write without a gate is checked when its turn comes, since it may depend on the writes before it.
    if (tool.approval || tool.effect === 'read') await tool.check?.(input, context);
    const gate = await gateOf(tool, input, context);
    if (gate) return { kind: 'needs_approval', gate } as const;
    return tool.effect === 'read' ? { value: await tool.run(input, context) } : ({ kind: 'ready' } as const);
  });
  return found.kind ? found : call.store.write(call.scope.id, (locked) => settle(locked, call, 'done', found.value));
}

async function offeredTools({ scope, row }: OpenCall): Promise<string[]> {
  const { tools } = await readRoot(scope, (await readEntry(scope, row.entry_id)).root_id);
  return tools.flatMap((tool) => ('name' in tool ? [tool.name] : []));
}

/**
 * After a reset, Claude asks again under a new id for a write that the abandoned branch has made.
 * The new call takes over that write's record, so it is finished, or unknown, as the first one was.
 */
async function abandonedTwin(call: OpenCall, write: Write | undefined): Promise<CallReport | undefined> {
  const { store, scope, row, block } = call;
  const twin = write?.fingerprint ? await lastStarted(scope, write.fingerprint) : undefined;
  if (!twin || twin.outcome === 'failed' || (await isOnBranch(scope, row.entry_id, twin.entry_id))) return undefined;

  const now = new Date().toISOString();
  return store.write(scope.id, async (locked) => {
    await updateCall(locked, block.id, {
      fingerprint: twin.fingerprint,
      asked_fingerprint: twin.asked_fingerprint,
      edit: twin.edit,
      started_at: now,
      settled_at: twin.settled_at,
    });
    if (!twin.outcome) {
      await updateCall(locked, block.id, { doubted_at: now });
      return { kind: 'unknown', settledIn: Math.max(0, Date.parse(twin.settled_at ?? now) - Date.now()) };
    }
    const result: unknown = JSON.parse(twin.content ?? '""');
    const text = typeof result === 'string' ? result : 'ok';
    await settle(
      locked,
      call,
      'done',
      `This was already carried out earlier in this conversation, and was not repeated. Its result was: ${text}`,
    );
    return { kind: 'closed', outcome: 'repeated' };
  });
}
