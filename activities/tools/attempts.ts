import { ApplicationFailure, Context } from '@temporalio/activity';
import { updateCall } from '../../store/ledger/ledger';
import type { CallRow } from '../../store/schema';
import type { Store } from '../../store/store';
import { currentRun } from '../journal/fence';

/** Stops a tool that kills its worker, and so never gets to fail. */
const SILENT_ATTEMPTS = 15;

/**
 * The number of this attempt, among those of its activity that found the store up. Temporal's own count includes an
 * outage of the store, which must not use up the attempts of an approved write.
 */
export async function countAttempt(store: Store, conversationId: string, call: CallRow): Promise<number> {
  const { attempt, activityId } = Context.current().info;
  if (attempt === 1) return 1;

  const activity = `${currentRun().runId}:${activityId}`;
  const before = JSON.parse(call.attempts ?? '{}') as { activity?: string; count: number };
  const count = (before.activity === activity ? before.count : 1) + 1;
  if (count > SILENT_ATTEMPTS) {
    throw ApplicationFailure.nonRetryable(`No attempt at call ${call.tool_use_id} came to an end.`, 'ToolFailure');
  }
  const attempts = JSON.stringify({ activity, count });
  await store.write(conversationId, (locked) => updateCall(locked, call.tool_use_id, { attempts }));
  return count;
}
