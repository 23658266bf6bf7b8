import type { Traceparent } from '../../tracing/traceparent';
import type { Scope } from '../schema';

/** What a span is kept under, for another process to go on from. */
export const SPAN_KEYS = {
  /** The span that sent this signal. */
  sender: (signal: string, id: string) => `sender:${signal}:${id}`,
  /** The span that last sent a signal about this call. */
  senderAbout: (toolUseId: string) => `about:${toolUseId}`,
  /** The span in which this call began to wait, or this follow-up was set. */
  origin: (id: string) => `origin:${id}`,
};

export async function saveSpan(
  { db, id }: Scope,
  key: string,
  traceparent: Traceparent,
  position?: number,
): Promise<void> {
  await db
    .insertInto('holdline_spans')
    .values({ conversation_id: id, key, traceparent, position })
    .onConflict((conflict) => conflict.columns(['conversation_id', 'key']).doUpdateSet({ traceparent }))
    .execute();
}

function spans({ db, id }: Scope) {
  return db.selectFrom('holdline_spans').select('traceparent').where('conversation_id', '=', id);
}

export async function findSpan(scope: Scope, key: string): Promise<Traceparent | undefined> {
  return (await spans(scope).where('key', '=', key).executeTakeFirst())?.traceparent;
}

/** The events from this offset on belong to this span, until another is saved. */
export function saveSpanOfEvents(scope: Scope, from: number, traceparent: Traceparent): Promise<void> {
  return saveSpan(scope, `events:${from}`, traceparent, from);
}

export async function findSpanOfEvent(scope: Scope, offset: number): Promise<Traceparent | undefined> {
  const query = spans(scope).where('position', '<=', offset).orderBy('position', 'desc').limit(1);
  return (await query.executeTakeFirst())?.traceparent;
}

export async function findSpanAfterEvent(scope: Scope, offset: number): Promise<Traceparent | undefined> {
  const query = spans(scope).where('position', '>', offset).orderBy('position').limit(1);
  return (await query.executeTakeFirst())?.traceparent;
}
