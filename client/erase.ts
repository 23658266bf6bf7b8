import { listConversations } from '../store/conversations';
import { bury, finishErasure, isErased, unfinishedErasures } from '../store/erasures';
import { deleteRuns } from './delete-runs';
import type { Deployment } from './deployment';
import { InvalidInputError, UnreachableError } from './errors';
import * as schemas from './input-schemas';
import { parseInput } from './parse-input';

export type Erasure = (
  { conversationId: string; principalId?: never } | { principalId: string; conversationId?: never }
) & { by: string };

/** The tombstones come first, so that nothing writes again. An erasure that was cut short is finished by the next. */
export async function erase({ store, workflows }: Deployment, given: Erasure): Promise<string[]> {
  const { conversationId, principalId, by } = parseInput(schemas.erasure, given, 'Nothing was erased: ');
  if (Boolean(conversationId) === Boolean(principalId) || !by) {
    throw new InvalidInputError('Name either a conversation or a principal to erase, and who erases it.');
  }
  if (conversationId && !(await isErased(store.scope(conversationId))))
    await store.write(conversationId, (locked) => bury(locked, by));
  for (let page; principalId && (page = await listConversations(store.db, { principalId })).length > 0;) {
    for (const { id } of page) await store.write(id, (locked) => bury(locked, by));
  }

  const erased = await unfinishedErasures(store.db);
  const failures = [];
  for (const erasure of erased) {
    try {
      await deleteRuns(workflows, erasure);
      await finishErasure(store.scope(erasure.id));
    } catch (error) {
      if (error instanceof UnreachableError) throw error;
      // One that Temporal refuses must not hold up the others.
      failures.push(error);
    }
  }
  if (failures.length > 0) throw failures[0];
  return erased.map(({ id }) => id);
}
