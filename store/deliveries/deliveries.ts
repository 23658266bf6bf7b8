import { sql } from 'kysely';
import type { DeliveryInput } from '../../contract/workflow';
import type { Db, DeliveryRow, Locked, Scope } from '../schema';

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

/** Those with events that have yet to be dispatched. The literal lets it read a partial index, and not the table. */
export async function conversationsToNotify(db: Db, agents: string[]): Promise<string[]> {
  const rows = await db
    .selectFrom('holdline_conversations')
    .select(['id', 'agent'])
    .where(sql<boolean>`needs_dispatch = 1`)
    .execute();
  return rows.filter(({ agent }) => agents.includes(agent)).map(({ id }) => id);
}

/** Whether an event of the conversation has yet to be dispatched, or to have its first attempt at some member. */
export async function hasUnattempted({ db, id }: Scope): Promise<boolean> {
  const conversation = db.selectFrom('holdline_conversations').select('id').where('id', '=', id);
  const deliveries = db.selectFrom('holdline_deliveries').select('conversation_id as id');
  const found = await conversation
    .where('needs_dispatch', '=', 1)
    .unionAll(deliveries.where('conversation_id', '=', id).where('attempts', '=', 0))
    .executeTakeFirst();
  return found !== undefined;
}
