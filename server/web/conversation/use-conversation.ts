import { useEffect, useState } from 'preact/hooks';
import type { ConversationEvent } from '../../../client';
import { api, type Status } from '../api';
import { useLoad } from '../hooks';
import { say } from '../words';
import { followEvents } from './follow-events';

/** A conversation's events and status, as they change. */
export function useConversation(id: string) {
  const [events, setEvents] = useState<ConversationEvent[]>([]);
  const [isOffline, onOffline] = useState(false);
  useEffect(() => {
    const left = new AbortController();
    const onEvents = (arrived: ConversationEvent[]) => setEvents((before) => [...before, ...arrived]);
    void followEvents(id, { signal: left.signal, onEvents, onOffline });
    return () => left.abort();
  }, [id]);

  const version = events.findLast(({ type }) => type !== 'text_delta')?.offset;
  const { data: status, error } = useLoad<Status>(() => api().conversation<'staff'>(id).status(), version, true);
  return { events, status, error: error ?? (isOffline && status ? say('unreachable') : undefined) };
}
