import type { EventBody, EventOf, EventType } from '../contract/events';
import type { Scope } from './schema';

/** Oldest first. The rest of the log, which is mostly deltas, stays in the database. */
export async function readEventsOfTypes<Type extends EventType>(
  { db, id }: Scope,
  types: readonly Type[],
): Promise<EventOf<Type>[]> {
  const rows = await db
    .selectFrom('holdline_events')
    .select(['position', 'at', 'json'])
    .where('conversation_id', '=', id)
    .where((event) => event.or(types.map((type) => event('json', 'like', `%"type":"${type}"%`))))
    .orderBy('position')
    .execute();
  // A tool's input can hold the same words.
  return rows
    .map(({ position, at, json }) => ({ offset: position, at, ...(JSON.parse(json) as EventBody) }))
    .filter((event): event is EventOf<Type> => types.some((type) => type === event.type));
}
