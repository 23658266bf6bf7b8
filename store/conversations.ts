import type { ConversationRow, Db, Locked, Scope } from './schema';
import type { Usage } from './status';
import { UnknownConversationError } from './store';

export const NO_USAGE: Usage = {
  inputTokens: 0,
  outputTokens: 0,
  cacheWriteTokens: 0,
  cacheReadTokens: 0,
  webSearches: 0,
  usd: 0,
};

/** Does nothing if the id is taken. */
export async function createConversation(db: Db, id: string, agent: string, principal: { id: string }): Promise<void> {
  await db
    .insertInto('holdline_conversations')
    .values({
      id,
      agent,
      principal_id: principal.id,
      principal: JSON.stringify(principal),
      created_at: new Date().toISOString(),
      last_offset: 0,
      revision: 0,
      asking_attempt: 0,
    })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

export async function readConversation({ db, id }: Scope): Promise<ConversationRow> {
  const row = await db.selectFrom('holdline_conversations').selectAll().where('id', '=', id).executeTakeFirst();
  if (!row) throw new UnknownConversationError(id);
  return row;
}

export function usageOf(row: ConversationRow): Usage {
  return row.usage ? (JSON.parse(row.usage) as Usage) : NO_USAGE;
}

/** Adds what an attempt has used since it last reported. */
export function addUsage({ row }: Locked, now: Usage, reported: Usage): void {
  const total = { ...usageOf(row) };
  for (const key of Object.keys(total) as (keyof Usage)[]) total[key] += now[key] - reported[key];
  total.usd = Number(total.usd.toFixed(9));
  row.usage = JSON.stringify(total);
}

/** Newest first. */
export function listConversations(
  db: Db,
  filter: { agent?: string; principalId?: string; limit: number },
): Promise<ConversationRow[]> {
  let query = db
    .selectFrom('holdline_conversations')
    .selectAll()
    .orderBy('created_at', 'desc')
    .orderBy('id', 'desc')
    .limit(filter.limit);
  if (filter.agent !== undefined) query = query.where('agent', '=', filter.agent);
  if (filter.principalId !== undefined) query = query.where('principal_id', '=', filter.principalId);
  return query.execute();
}
