import type { History, HistoryEvent } from './files';

/** A history event with its payloads parsed. `type` is such as `activityTaskScheduled`. */
export function readEvent(event: HistoryEvent) {
  const key = Object.keys(event).find((name) => name.endsWith('EventAttributes') && event[name]);
  const attributes = event[key];
  const marker = jsonOf(attributes.details?.data?.payloads?.[0]);
  return {
    id: Number(event.eventId),
    type: key.replace('EventAttributes', ''),
    attributes,
    /** Of a signal, or of an activity where it is scheduled or, if it is local, recorded. */
    name: attributes.signalName ?? attributes.activityType?.name ?? marker?.activity_type,
    summary: jsonOf(event.userMetadata?.summary),
    input: jsonOf(attributes.input?.payloads?.[0]),
    result: jsonOf((attributes.result ?? attributes.details?.result)?.payloads?.[0]),
  };
}

export type ReadEvent = ReturnType<typeof readEvent>;

export const readEvents = (history: History): ReadEvent[] => history.events.map(readEvent);

export const ofType = (events: ReadEvent[], type: string) => events.filter((event) => event.type === type);

/** The ordinary activities that were scheduled and have not ended. */
export function openActivities(events: ReadEvent[]): ReadEvent[] {
  const endings = events.filter(({ type }) => /^activityTask(Completed|Failed|TimedOut|Canceled)$/.test(type));
  const ended = new Set(endings.map(({ attributes }) => Number(attributes.scheduledEventId)));
  return ofType(events, 'activityTaskScheduled').filter(({ id }) => !ended.has(id));
}

function jsonOf(payload) {
  try {
    return JSON.parse(Buffer.from(payload.data).toString());
  } catch {
    // There is no payload, or it is a signal's that was sent malformed.
    return undefined;
  }
}
