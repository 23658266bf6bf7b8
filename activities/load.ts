import { ApplicationFailure } from '@temporalio/activity';
import { REMEMBERED_SIGNALS, type Loaded } from '../contract/activities';
import type { Snapshot } from '../contract/state';
import { UnknownConversationError } from '../store/errors';
import { usageOf } from '../store/conversations';
import { recentlyJudgedSignals, unjudgedSignals, type StoredSignal } from '../store/signals';
import { currentRun, fencedWrite } from './fence';
import type { Services } from './services';

/** Keeps the result far below Temporal's payload limit. Any more wait for the next run. */
const STRANDED_LENGTH = 300_000;

/** Hands a fresh run what the last one saved, and shuts the last one out. */
export function load({ store }: Services, { conversationId }: { conversationId: string }): Promise<Loaded> {
  const name = ({ signal, id }: StoredSignal) => ({ signal, id });
  return fencedWrite(store, conversationId, async (locked) => {
    const { row } = locked;
    let length = 0;
    const unjudged = await unjudgedSignals(locked);
    return {
      principalId: row.principal_id,
      usage: usageOf(row),
      snapshot: row.snapshot ? (JSON.parse(row.snapshot) as Snapshot) : null,
      judged: (await recentlyJudgedSignals(locked, REMEMBERED_SIGNALS)).map(name),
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
