import { ApplicationFailure } from '@temporalio/activity';
import { UnknownConversationError } from '../store/errors';
import { usageOf } from '../store/conversations';
import { recentReceipts, unjudgedReceipts, type Receipt } from '../store/receipts';
import { REMEMBERED_IDS } from '../workflows/inbox';
import type { Saved } from '../workflows/restore';
import type { Snapshot } from '../workflows/state';
import { currentRun, fencedWrite } from './fence';
import type { Services } from './services';

/** Keeps the result far below Temporal's payload limit. Any more wait for the next run. */
const STRANDED_LENGTH = 300_000;

/** Hands a fresh run what the last one saved, and shuts the last one out. */
export function load({ store }: Services, { conversationId }: { conversationId: string }): Promise<Saved> {
  const name = ({ signal, id }: Receipt) => ({ signal, id });
  return fencedWrite(store, conversationId, async (locked) => {
    const { row } = locked;
    let length = 0;
    const unjudged = await unjudgedReceipts(locked);
    return {
      principalId: row.principal_id,
      usage: usageOf(row),
      snapshot: row.snapshot ? (JSON.parse(row.snapshot) as Snapshot) : null,
      judged: (await recentReceipts(locked, REMEMBERED_IDS)).map(name),
      stranded: unjudged
        .filter(({ run_id }) => run_id !== currentRun().runId)
        .filter(({ payload }) => (length += payload?.length ?? 0) < STRANDED_LENGTH || !payload)
        .map((receipt) => ({ ...name(receipt), payload: receipt.payload })),
    };
  }).catch((error: unknown) => {
    throw error instanceof UnknownConversationError
      ? ApplicationFailure.nonRetryable(error.message, error.name)
      : error;
  });
}
