import { useEffect, useState } from 'preact/hooks';
import type { ConversationEvent } from '../../client';
import { get, type Status } from '../api';
import { useLoad } from '../hooks';
import { say } from '../words';
import { followEvents } from './follow-events';

/** A conversation's events and status, as they change. */
export function useConversation(id: string) {
  const [events, setEvents] = useState<ConversationEvent[]>([]);
  const [isOffline, onOffline] = useState(false);
  useEffect(() => {
    const left = new AbortController();
    const onEvent = (event: ConversationEvent) => setEvents((before) => [...before, event]);
    void followEvents(id, { signal: left.signal, onEvent, onOffline });
    return () => left.abort();
  }, [id]);

  const version = events.findLast(({ type }) => type !== 'text_delta')?.offset;
  const { data: status, error } = useLoad(() => get<Status>(`conversations/${id}`), version, true);
  return { events, status, error: error ?? (isOffline && status ? say('unreachable') : undefined) };
}
