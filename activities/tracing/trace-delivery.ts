import type { Notification } from '../../agent';
import type { EventType } from '../../contract/events';
import { CONVERSATION_ID, inSpan } from '../../tracing/spans';

/** Runs one attempt of a `notify` hook in a span. */
export function traceDelivery<T>(
  { conversationId, event }: Notification<EventType>,
  member: string,
  attempt: number,
  callHook: () => Promise<T>,
): Promise<T> {
  const attributes = {
    [CONVERSATION_ID]: conversationId,
    'holdline.event.type': event.type,
    'holdline.notify.member': member,
    'holdline.attempt': attempt,
  };
  return inSpan('holdline notify', { attributes }, callHook);
}
