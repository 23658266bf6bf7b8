import { sql, type RawBuilder } from 'kysely';
import type { EventBody, EventOf, EventType } from '../../contract/events';
import type { Scope } from '../schema';

/** Oldest first. The rest of the log, which is mostly deltas, stays in the database. */
export async function readEventsOfTypes<Type extends EventType>(
  { db, id }: Scope,
  types: readonly Type[],
): Promise<EventOf<Type>[]> {
  const rows = await db
    .selectFrom('holdline_events')
    .select(['position', 'at', 'json'])
    .where('conversation_id', '=', id)
    .where(mayBeOfTypes(types))
    .orderBy('position')
    .execute();
  return parseOfTypes(rows, types);
}

/** A tool's input can hold the same words, so `parseOfTypes` has the last say. */
export function mayBeOfTypes(types: readonly EventType[]): RawBuilder<boolean> {
  const likes = types.map((type) => sql`json like ${`%"type":"${type}"%`}`);
  return sql`(${sql.join(likes, sql` or `)})`;
}

export function parseOfTypes<Type extends EventType>(
  rows: { position: number; at: string; json: string }[],
  types: readonly Type[],
): EventOf<Type>[] {
  return rows
    .map(({ position, at, json }) => ({ offset: position, at, ...(JSON.parse(json) as EventBody) }))
    .filter((event): event is EventOf<Type> => types.some((type) => type === event.type));
}
