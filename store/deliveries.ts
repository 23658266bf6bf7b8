import { sql } from 'kysely';
import type { DeliveryInput } from '../contract/workflow';
import type { ConversationRow, Db, DeliveryRow, Locked } from './schema';

export type Delivery = DeliveryInput & Pick<DeliveryRow, 'since'>;

const DELIVERY = ['conversation_id as conversationId', 'position as offset', 'member', 'since'] as const;
const A_PASS = 500;

const keyOf = ({ conversationId, offset, member }: DeliveryInput) =>
  sql<boolean>`conversation_id = ${conversationId} and "position" = ${offset} and member = ${member}`;

/** Gives nothing if it is there already. */
export function addDelivery(
  { db, id }: Locked,
  { offset, member }: Omit<DeliveryInput, 'conversationId'>,
  checkAt: Date,
): Promise<Delivery | undefined> {
  const since = new Date().toISOString();
  return db
    .insertInto('holdline_deliveries')
    .values({ conversation_id: id, position: offset, member, since, attempts: 0, check_at: checkAt.toISOString() })
    .onConflict((conflict) => conflict.doNothing())
    .returning(DELIVERY)
    .executeTakeFirst();
}

/** Unless it has been delivered or given up. */
export function findOpenDelivery(db: Db, key: DeliveryInput): Promise<DeliveryRow | undefined> {
  const query = db.selectFrom('holdline_deliveries').selectAll().where(keyOf(key));
  return query.where('given_up_at', 'is', null).executeTakeFirst();
}

export async function updateOpenDelivery(db: Db, key: DeliveryInput, changes: Partial<DeliveryRow>): Promise<void> {
  await db.updateTable('holdline_deliveries').set(changes).where(keyOf(key)).where('given_up_at', 'is', null).execute();
}

export async function removeDelivery({ db }: Locked, key: DeliveryInput): Promise<void> {
  await db.deleteFrom('holdline_deliveries').where(keyOf(key)).execute();
}

/** Some of those whose `check_at` has passed. */
export function deliveriesToCheck(db: Db, agents: string[]): Promise<Delivery[]> {
  return db
    .selectFrom('holdline_deliveries')
    .innerJoin('holdline_conversations', 'id', 'conversation_id')
    .select(DELIVERY)
    .where('check_at', '<=', new Date().toISOString())
    .where('agent', 'in', agents)
    .orderBy('check_at')
    .limit(A_PASS)
    .execute();
}

/** Those with events that are neither dispatched nor delivered. Each half reads a partial index, and not the table. */
export function conversationsToNotify(
  db: Db,
): Promise<Pick<ConversationRow, 'id' | 'agent' | 'outbox' | 'needs_dispatch'>[]> {
  const all = db.selectFrom('holdline_conversations').select(['id', 'agent', 'outbox', 'needs_dispatch']);
  return all
    .where(sql<boolean>`needs_dispatch = 1`)
    .unionAll(all.where(sql<boolean>`outbox <> '[]'`))
    .execute();
}
