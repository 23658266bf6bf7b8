import type { CustomerEvent } from '../../contract/customer-events';
import { callPart } from './call-part';
import { filePart } from './files';
import { isCall, mapParts, type EventOf, type HoldlineMessage, type MessageMetadata, type Part } from './message';

/** The one mapping from events to messages. History, the live reply and late arrivals all pass through it. */
export function addEvent(before: HoldlineMessage[], event: CustomerEvent): HoldlineMessage[] {
  const messages = event.type === 'message' ? before : before.filter((message) => !message.parts.some(isDelay));
  switch (event.type) {
    case 'message': {
      const parts = [...(event.files ?? []).map(filePart), ...(event.text ? [textPart(event.text)] : [])];
      return [...messages, { ...newMessage(event, { from: 'customer' }, parts), id: event.id }];
    }
    case 'staff_message':
      return [...messages, newMessage(event, { from: 'staff', name: event.name }, [textPart(event.text)])];
    case 'notice':
      return [...messages, newMessage(event, { from: 'notice', kind: event.kind }, [textPart(event.text)])];
    case 'handoff':
    case 'handback':
    case 'reply_delayed':
    case 'closed':
      return [...messages, newMessage(event, { from: 'system' }, [{ type: 'data-event', data: event }])];
    case 'text_delta':
    case 'reply':
      return putParts(messages, event, isReply(event.replyId), (shown) => replyParts(event, shown));
    case 'reply_discarded':
      return mapParts(messages, (part) => (isReply(event.replyId)(part) ? [] : part));
    case 'tool_called':
    case 'approval_requested':
    case 'job_started':
    case 'outcome_unknown':
    case 'tool_finished': {
      const isThisCall = (part: Part) => isCall(part) && part.toolCallId === event.toolUseId;
      return putParts(messages, event, isThisCall, (shown) => [
        callPart(event, shown && isCall(shown) && shown.state !== 'input-streaming' ? shown.input?.request : undefined),
      ]);
    }
    case 'turn_ended':
      return messages.map((message) =>
        isOpen(message)
          ? { ...message, metadata: { from: 'agent', ...message.metadata, ending: event.reason } }
          : message,
      );
    // A newer server may send more.
    default:
      return messages;
  }
}

/** Replaces a part where it stands, however far back. A new one joins the agent's last message, or begins the next. */
function putParts(
  messages: HoldlineMessage[],
  event: CustomerEvent,
  matches: (part: Part) => boolean,
  make: (shown?: Part) => Part[],
): HoldlineMessage[] {
  const holder = messages.findLastIndex(({ parts }) => parts.some(matches));
  const last = messages.at(-1);
  if (holder >= 0) {
    const changed = mapParts(messages.slice(holder, holder + 1), (part) => (matches(part) ? make(part) : part));
    return messages.toSpliced(holder, 1, ...changed);
  }
  if (last && isOpen(last)) return messages.with(-1, { ...last, parts: [...last.parts, ...make()] });
  return [...messages, newMessage(event, { from: 'agent' }, make())];
}

function replyParts(event: EventOf<'text_delta' | 'reply'>, shown?: Part): Part[] {
  const { replyId, text } = event;
  const reply = { type: 'text', providerMetadata: { holdline: { replyId } } } as const;
  if (event.type === 'text_delta')
    return [{ ...reply, text: (shown?.type === 'text' ? shown.text : '') + text, state: 'streaming' }];

  const sources = event.citations.map(({ title, url }, index): Part => {
    const source = { sourceId: `${replyId}:${index}`, title };
    return url
      ? { type: 'source-url', ...source, url }
      : { type: 'source-document', ...source, mediaType: 'text/plain' };
  });
  return [{ ...reply, text, state: 'done' }, ...sources];
}

function newMessage({ at, offset }: CustomerEvent, metadata: MessageMetadata, parts: Part[]): HoldlineMessage {
  const role = metadata.from === 'customer' ? 'user' : metadata.from === 'system' ? 'system' : 'assistant';
  return { id: `holdline-${offset}`, role, metadata: { ...metadata, at, offset }, parts };
}

const textPart = (text: string): Part => ({ type: 'text', text, state: 'done' });
const isOpen = ({ metadata }: HoldlineMessage) => metadata?.from === 'agent' && !metadata.ending;
const isDelay = (part: Part) => part.type === 'data-event' && part.data.type === 'reply_delayed';
const isReply = (replyId: string) => (part: Part) =>
  part.type === 'text' && part.providerMetadata?.holdline?.replyId === replyId;
