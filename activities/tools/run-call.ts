import { Context, log } from '@temporalio/activity';
import type { Tool } from '../../agent/tool';
import { isToolError } from '../../agent/tool-error';
import type { RunInput } from '../../contract/activities';
import type { CallReport } from '../../contract/calls';
import { appendEvent } from '../../store/event-log';
import { readCall, updateCall } from '../../store/ledger';
import { addPending } from '../../store/pending';
import { retryUntilStoreAnswers } from '../../store/retry';
import type { Locked } from '../../store/schema';
import { currentRun, fencedWrite } from '../fence';
import { retryElsewhere } from '../missing';
import { save } from '../save';
import type { Services } from '../services';
import {
  errorResultOf,
  gateOf,
  openCall,
  refusalIn,
  refuse,
  reportOf,
  settle,
  toolFailure,
  withinTimeout,
  writeOf,
  type OpenCall,
} from './open-call';
import { recover } from './recover-call';
import { refuseGone } from './review-call';

/** Runs a write, or a read that was approved. */
export async function runCall(services: Services, input: RunInput): Promise<CallReport> {
  const { approval } = input;
  await save(services, input);
  const call = await openCall(services, input);
  const { row, tool } = call;
  const earlier = reportOf(row);
  if (earlier) return earlier;

  if (!tool) {
    if (!row.started_at) return refuseGone(call);
    retryElsewhere(`tool "${call.block.name}"`);
  }
  if (!tool || (row.started_at && tool.effect !== 'idempotent')) return recover(call, false);

  let parsed: unknown;
  try {
    const gate = await withinTimeout(call, tool, async (context) => {
      parsed = await tool.parse(approval?.input ?? call.block.input);
      // Once the call has started, a check would mistake its own success for a reason to refuse.
      if (row.started_at) return undefined;
      await tool.check?.(parsed, context);
      // A deploy may have added or changed the gate since the call was reviewed.
      const current = await gateOf(tool, parsed, context);
      if (!current || (current.from === approval?.from && current.role === approval.role)) return undefined;
      // An edit lapses with its approval, so the next approver has to be shown Claude's own input.
      return (
        (await gateOf(tool, await tool.parse(call.block.input), context)) ?? { ...current, summary: `Run ${tool.name}` }
      );
    });
    if (gate) return { kind: 'needs_approval', gate };
  } catch (error) {
    const why = refusalIn(error, call);
    return row.started_at ? recover(call, false) : refuse(call, why);
  }

  if (!(await claim(call, tool, parsed, input))) return recover(call, false);
  return withinTimeout(call, tool, async (context) => {
    try {
      return await finish(call, 'done', await tool.run(parsed, context));
    } catch (error) {
      if (!isToolError(error)) throw error;
      return finish(call, 'failed', errorResultOf(error, call));
    }
  }).catch((error: unknown) => {
    throw toolFailure(error, call);
  });
}

/** Marks the write as started, in one step with the check that this attempt may start it. */
function claim(call: OpenCall, tool: Tool, input: unknown, { approval, asked }: RunInput): Promise<boolean> {
  const { store, scope, block } = call;
  return fencedWrite(store, scope.id, async (locked) => {
    const { started_at, doubted_at, outcome } = await readCall(locked, block.id);
    if (outcome ?? doubted_at ?? (started_at && tool.effect !== 'idempotent')) return false;
    const write = writeOf(call, tool, input);
    await updateCall(locked, block.id, {
      edit: approval?.input ? JSON.stringify(approval.input) : null,
      ...(write && {
        fingerprint: write.fingerprint,
        asked_fingerprint: asked,
        started_at: started_at ?? new Date().toISOString(),
        settled_at: new Date(Date.now() + tool.timeout).toISOString(),
      }),
    });
    return true;
  });
}

/** Records what the tool did, however late and for whichever run: the ledger must know. */
async function finish(call: OpenCall, outcome: 'done' | 'failed', value: unknown): Promise<CallReport> {
  const about = { toolUseId: call.block.id, tool: call.block.name };
  const record = async (locked: Locked) => {
    const before = await readCall(locked, about.toolUseId);
    // An earlier attempt can also get through after its retry was refused.
    const isLate = before.doubted_at !== null || (before.outcome === 'failed' && outcome === 'done');
    if (isLate) await appendEvent(locked, { type: 'late_finish', ...about, outcome }, `late:${about.toolUseId}`);
    if (isLate && before.outcome && before.outcome !== outcome) {
      log.error('A write finished differently from how it was settled', { ...about, outcome });
      await addPending(locked, { kind: 'late_finish', ...about, since: new Date().toISOString() });
    }
    return { before, report: await settle(locked, call, outcome, value) };
  };
  const { report, before } = await retryUntilStoreAnswers(() => call.store.write(call.scope.id, record));

  if (before.doubted_at && !before.outcome) {
    const resolution = { toolUseId: about.toolUseId, happened: outcome === 'done', by: 'holdline' };
    await Context.current().client.workflow.getHandle(currentRun().workflowId).signal('resolution', resolution);
  }
  return report;
}
