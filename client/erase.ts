import { bury, finishErasure, isErased, unfinishedErasures } from '../store/erasures';
import { UnknownConversationError } from '../store/errors';
import { listConversations } from '../store/list-conversations';
import { hasTenants } from '../store/tenants';
import { deleteRuns } from './delete-runs';
import type { Deployment } from './deployment';
import { InvalidInputError, UnreachableError } from './errors';
import * as schemas from './input-schemas';
import { parseInput } from './parse-input';

export type Erasure = (
  { conversationId: string; principalId?: never } | { principalId: string; conversationId?: never }
) & {
  by: string;
  /** Needed with a `principalId` that a tenant has. Null stands for the conversations that have none. */
  tenant?: string | null;
};

/** The tombstones come first, so that nothing writes again. An erasure that was cut short is finished by the next. */
export async function erase(deployment: Deployment, given: Erasure): Promise<string[]> {
  const { store } = deployment;
  const { conversationId, principalId, tenant, by } = parseInput(schemas.erasure, given, 'Nothing was erased: ');
  if (principalId && tenant === undefined && (await hasTenants(store.db, principalId))) {
    throw new InvalidInputError('Nothing was erased: name the tenant too, since two can have a customer with this id.');
  }
  if (conversationId && !(await isErased(store.scope(conversationId)))) {
    const [found] = await listConversations(store.db, { id: conversationId, tenant });
    if (!found) throw new UnknownConversationError(conversationId);
    await store.write(conversationId, (locked) => bury(locked, by));
  }
  for (let page; principalId && (page = await listConversations(store.db, { principalId, tenant })).length > 0;) {
    for (const { id } of page) await store.write(id, (locked) => bury(locked, by));
  }

  return finishErasures(deployment);
}

/** Deletes from Temporal what has a tombstone in the store. Gives the ids. */
export async function finishErasures({ store, workflows }: Deployment): Promise<string[]> {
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
