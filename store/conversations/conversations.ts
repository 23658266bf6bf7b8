import { isDeepStrictEqual } from 'node:util';
import { sql } from 'kysely';
import type { ConversationRow, Db, Locked, Scope } from '../schema';
import { NO_USAGE, type Usage } from '../../contract/budgets';
import type { Snapshot } from '../../contract/state';
import type { Status } from '../../contract/status';
import { tenantOf } from '../../contract/tenant';
import { UnknownConversationError } from '../errors';

const IDS_PER_QUERY = 100;

/** With its case. Does nothing if the id is taken. */
export function createConversation(db: Db, id: string, agent: string, principal: { id: string }): Promise<void> {
  const owner = { agent, principal_id: principal.id, tenant: tenantOf(principal) };
  const now = new Date().toISOString();
  return db.transaction().execute(async (transaction) => {
    const added = await transaction
      .insertInto('holdline_conversations')
      .values({
        id,
        ...owner,
        principal: JSON.stringify(principal),
        created_at: now,
        last_offset: 0,
        revision: 0,
        asking_attempt: 0,
      })
      .onConflict((conflict) => conflict.doNothing())
      .returning('id')
      .executeTakeFirst();
    if (!added) return;
    await transaction
      .insertInto('holdline_cases')
      .values({ conversation_id: id, ...owner, active_at: now, active_offset: 0, news_offset: 0, indexed_offset: -1 })
      .execute();
  });
}

/** Takes back a conversation whose start was refused, unless it has ever had a run. */
export async function removeUnstarted({ db, id }: Locked): Promise<void> {
  const run = await db
    .selectFrom('holdline_runs')
    .select('run_id')
    .where('conversation_id', '=', id)
    .executeTakeFirst();
  if (run) return;
  await db.deleteFrom('holdline_tallies').where('conversation_id', '=', id).execute();
  await db.deleteFrom('holdline_conversations').where('id', '=', id).execute();
}

/** The newest run that this store's client has started or verified, or that its workers have served. */
export function ownRunOf(row: ConversationRow): string | null {
  return row.own_run_id ?? row.run_id;
}

export function findConversation({ db, id }: Scope): Promise<ConversationRow | undefined> {
  return db.selectFrom('holdline_conversations').selectAll().where('id', '=', id).executeTakeFirst();
}

export async function readConversation(scope: Scope): Promise<ConversationRow> {
  const row = await findConversation(scope);
  if (!row) throw new UnknownConversationError(scope.id);
  return row;
}

/** The principal with these attributes, as JSON. Its id and its tenant stay as they are. */
export function mergedPrincipal(row: ConversationRow, attributes: object): string {
  const principal = JSON.parse(row.principal) as { tenant?: unknown };
  return JSON.stringify({ ...principal, ...attributes, id: row.principal_id, tenant: principal.tenant });
}

export function changesTenant(row: ConversationRow, { tenant }: { tenant?: unknown }): boolean {
  return tenant !== undefined && !isDeepStrictEqual(tenant, (JSON.parse(row.principal) as { tenant?: unknown }).tenant);
}

export function storedSnapshot(row: ConversationRow): Snapshot | null {
  return row.snapshot ? (JSON.parse(row.snapshot) as Snapshot) : null;
}

/** Release 0.1.0 saves fewer fields, and nothing is saved before the first run. */
export function storedStatus({ status }: Pick<ConversationRow, 'status'>): Partial<Status> {
  return JSON.parse(status ?? '{}') as Partial<Status>;
}

/** Does to the stored snapshot what the `upgrade` signal does to a run's state. Tells whether there was one. */
export function markForUpgrade({ row }: Locked): boolean {
  const snapshot = storedSnapshot(row);
  if (!snapshot) return false;
  snapshot.transcript.upgrade = true;
  row.snapshot = JSON.stringify(snapshot);
  return true;
}

export async function conversationsWithOpenCalls(db: Db): Promise<string[]> {
  const rows = await db
    .selectFrom('holdline_conversations')
    .select('id')
    .where('snapshot', 'like', '%"calls":[{%')
    .execute();
  return rows.map(({ id }) => id);
}

export function usageOf(row: Pick<ConversationRow, 'usage'>): Usage {
  return row.usage ? (JSON.parse(row.usage) as Usage) : NO_USAGE;
}

/** Adds what an attempt has used since it last reported. */
export function addUsage({ row }: Locked, now: Usage, reported: Usage): void {
  const total = { ...usageOf(row) };
  for (const key of Object.keys(total) as (keyof Usage)[]) total[key] += now[key] - reported[key];
  total.usd = Number(total.usd.toFixed(9));
  row.usage = JSON.stringify(total);
}

/** Those whose status is `working`, or that have an unjudged signal. Each half reads a partial index, and not the table. */
export async function workingConversations(db: Db): Promise<string[]> {
  const rows = await db
    .selectFrom('holdline_conversations')
    .select('id')
    .where(sql<boolean>`status like '%"state":"working"%'`)
    .unionAll(
      db.selectFrom('holdline_receipts').select('conversation_id as id').distinct().where('verdict', 'is', null),
    )
    .execute();
  return rows.map(({ id }) => id);
}

/** Those with a follow-up or a job's expiry that was due before `time`. */
export async function conversationsDueBefore(db: Db, time: string): Promise<string[]> {
  const rows = await db.selectFrom('holdline_conversations').select('id').where('due_at', '<', time).execute();
  return rows.map(({ id }) => id);
}

export async function lastOffsets(db: Db, ids: string[]): Promise<Pick<ConversationRow, 'id' | 'last_offset'>[]> {
  const query = db.selectFrom('holdline_conversations').select(['id', 'last_offset']);
  const rows = [];
  for (let from = 0; from < ids.length; from += IDS_PER_QUERY) {
    rows.push(...(await query.where('id', 'in', ids.slice(from, from + IDS_PER_QUERY)).execute()));
  }
  return rows;
}

/** The saved status's `queued`, and the messages that no worker has judged, both as of one moment. */
export async function countQueuedMessages({ db, id }: Scope): Promise<number> {
  const unjudged = db
    .selectFrom('holdline_receipts')
    .select(({ fn }) => fn.countAll().as('count'))
    .where('conversation_id', '=', id)
    .where('verdict', 'is', null)
    .where('signal', '=', 'message');
  const row = await db
    .selectFrom('holdline_conversations')
    .select(['status', unjudged.as('unjudged')])
    .where('id', '=', id)
    .executeTakeFirst();
  return Number(row?.unjudged ?? 0) + (row?.status ? (JSON.parse(row.status) as Status).queued : 0);
}
