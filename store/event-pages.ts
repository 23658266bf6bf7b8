import { sql } from 'kysely';
import type { ConversationEvent } from '../contract/events';
import { eventOf } from './event-log';
import type { Db } from './schema';
import { hasRows, tableOf } from './table-of';

export const EVENTS_A_PAGE = 200;

export interface PageRequest {
  id: string;
  after: number;
}

/** Many readers' next pages in one query. A conversation that the store does not have gives undefined. */
export async function readEventPages(db: Db, requests: PageRequest[]): Promise<(ConversationEvent[] | undefined)[]> {
  const wanted = requests.map(({ id, after }, reader) => ({ reader, id, after }));
  if (!hasRows(wanted)) return [];
  const rows = await db
    .selectFrom(tableOf(db, wanted).as('wanted'))
    .innerJoin('holdline_conversations as conversation', 'conversation.id', 'wanted.id')
    .leftJoin('holdline_events as event', (join) =>
      join
        .onRef('event.conversation_id', '=', 'conversation.id')
        .onRef('event.position', '>', 'wanted.after')
        .on('event.position', '<=', sql<number>`wanted.after + ${sql.lit(EVENTS_A_PAGE)}`),
    )
    .select(['wanted.reader', 'event.position', 'event.at', 'event.json'])
    .orderBy('event.position')
    .execute();

  const pages = requests.map((): ConversationEvent[] | undefined => undefined);
  for (const { reader, position, at, json } of rows) {
    const page = (pages[reader] ??= []);
    if (position && at && json) page.push(eventOf({ position, at, json }));
  }
  return pages;
}
