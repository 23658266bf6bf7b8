import { listConversations } from '../store/conversations';
import { addRun, bury, finishErasure, isErased, unfinishedErasures } from '../store/erasures';
import { UnknownConversationError } from '../store/errors';
import type { Locked } from '../store/schema';
import type { Store } from '../store/store';
import { InvalidInputError } from './errors';
import type { Workflows } from './workflows';

export type Erasure = (
  { conversationId: string; principalId?: never } | { principalId: string; conversationId?: never }
) & { by: string };

/** The tombstones come first, so that nothing writes again. An erasure that was cut short is finished by the next. */
export async function erase(
  store: Store,
  workflows: Workflows,
  { conversationId, principalId, by }: Erasure,
): Promise<string[]> {
  if (Boolean(conversationId) === Boolean(principalId) || !by) {
    throw new InvalidInputError('Name either a conversation or a principal to erase, and who erases it.');
  }
  if (conversationId && !(await isErased(store.scope(conversationId))))
    await store.write(conversationId, (locked) => bury(locked, by));
  for (let page; principalId && (page = await listConversations(store.db, { principalId })).length > 0;) {
    for (const { id } of page) await store.write(id, (locked) => bury(locked, by));
  }

  const erased = await unfinishedErasures(store.db);
  for (const { id, runs } of erased) {
    await workflows.delete(id, runs);
    await finishErasure(store.scope(id));
  }
  return erased.map(({ id }) => id);
}

/** Notes a run that was just started or signalled, or deletes it again if the conversation was erased meanwhile. */
export async function noteRun(
  store: Store,
  workflows: Workflows,
  id: string,
  runId: string,
  work?: (locked: Locked) => Promise<void>,
): Promise<void> {
  try {
    await store.write(id, async (locked) => {
      if (locked.row.run_id !== runId) await addRun(locked, runId);
      await work?.(locked);
    });
  } catch (error) {
    if (error instanceof UnknownConversationError) await workflows.delete(id, [runId]);
    throw error;
  }
}
