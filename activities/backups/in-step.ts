import { REVISIONS_PER_EVENT, type Batch } from '../../contract/journal';
import type { ConversationRow } from '../../store/schema';
import { currentRun } from '../journal/fence';

/** The store and Temporal disagree about the past, as when one of them was restored from a backup. */
export class OutOfStepError extends Error {
  override name = 'OutOfStepError';

  constructor(readonly behind: 'store' | 'Temporal') {
    super(behind === 'store' ? 'The store is behind Temporal.' : 'Temporal is behind the store.');
  }
}

interface LastSave extends Pick<Batch, 'revision' | 'at'> {
  count: number;
  runId: string;
}

export function lastSaveOf(row: ConversationRow): LastSave | undefined {
  return row.last_save ? (JSON.parse(row.last_save) as LastSave) : undefined;
}

export function checkInStep(row: ConversationRow, { savesSeen = 0, revision, at = 0 }: Batch): void {
  const last = lastSaveOf(row);
  if (savesSeen > (last?.count ?? 0)) throw new OutOfStepError('store');

  // A history never grows shorter as time passes.
  const isLater = last?.runId === currentRun().runId && at > (last.at ?? Infinity);
  if (isLater && historyLengthOf(revision) < historyLengthOf(last.revision)) throw new OutOfStepError('Temporal');
}

export function countSave(row: ConversationRow, { revision, at }: Batch): void {
  const last: LastSave = { count: (lastSaveOf(row)?.count ?? 0) + 1, runId: currentRun().runId, revision, at };
  row.last_save = JSON.stringify(last);
}

function historyLengthOf(revision: number): number {
  return Math.floor(revision / REVISIONS_PER_EVENT);
}
