import type { ConversationEvent, EventBody } from './events';
import type { Locked, Scope } from './schema';

const messageKey = (messageId: string) => `message:${messageId}`;

/** Appends an event, unless one with the same key is there. A message's key is its id. */
export async function appendEvent({ db, id, row }: Locked, event: EventBody, key?: string): Promise<void> {
  const added = await db
    .insertInto('holdline_events')
    .values({
      conversation_id: id,
      position: row.last_offset + 1,
      key: event.type === 'message' ? messageKey(event.id) : key,
      at: new Date().toISOString(),
      json: JSON.stringify(event),
    })
    .onConflict((conflict) => conflict.doNothing())
    .returning('position')
    .executeTakeFirst();
  if (added) row.last_offset = added.position;
}

export async function readEvents({ db, id }: Scope, after: number, limit: number): Promise<ConversationEvent[]> {
  const rows = await db
    .selectFrom('holdline_events')
    .select(['position', 'at', 'json'])
    .where('conversation_id', '=', id)
    .where('position', '>', after)
    .orderBy('position')
    .limit(limit)
    .execute();
  return rows.map(({ position, at, json }) => ({ offset: position, at, ...(JSON.parse(json) as EventBody) }));
}

/** The events of the given messages, in the order asked for. */
export async function readMessages({ db, id }: Scope, messageIds: string[]): Promise<EventBody[]> {
  if (messageIds.length === 0) return [];
  const keys = messageIds.map(messageKey);
  const rows = await db
    .selectFrom('holdline_events')
    .select(['key', 'json'])
    .where('conversation_id', '=', id)
    .where('key', 'in', keys)
    .execute();
  return keys.flatMap((key) => rows.filter((row) => row.key === key).map((row) => JSON.parse(row.json) as EventBody));
}

/** Tells readers to drop the reply that was streaming, if any. */
export async function discardStreamingReply(locked: Locked): Promise<void> {
  const replyId = locked.row.streaming_reply;
  locked.row.streaming_reply = null;
  if (replyId) await appendEvent(locked, { type: 'reply_discarded', replyId });
}
