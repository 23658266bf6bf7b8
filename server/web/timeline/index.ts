import { say } from '../words';
import { advanceCall } from './advance-call';
import { customerLine } from './customer-lines';
import type { Calls, Item, NameOf, ShownEvent } from './items';
import { callLine } from './staff-call-lines';
import { staffLine, staffNote } from './staff-lines';

/** Folds events into what is on the screen: deltas into replies, and each call's events into one line. */
export function timelineOf(events: ShownEvent[], viewer: 'customer' | 'staff', nameOf: NameOf): Map<string, Item> {
  const items = new Map<string, Item>();
  const calls: Calls = new Map();

  for (const event of events) {
    const { at, offset } = event;
    addSpeech(items, event, viewer === 'staff' ? nameOf : undefined);
    if (event.type === 'tool_called') {
      const call = { kind: 'call', tool: event.tool, input: event.input, progress: 'running', at } as const;
      calls.set(event.toolUseId, call);
      items.set(event.toolUseId, call);
    }

    const text =
      viewer === 'staff' ? (callLine(event, calls, nameOf) ?? staffLine(event, events, nameOf)) : customerLine(event);
    if (text) items.set(`line ${offset}`, { kind: 'aside', text, at });
    const note = staffNote(event);
    if (note) items.set(`note ${offset}`, { kind: 'note', ...note, at });
    advanceCall(calls, event);
  }
  return items;
}

function addSpeech(items: Map<string, Item>, event: ShownEvent, nameOf?: NameOf): void {
  const key = `event ${event.offset}`;
  const speech = { kind: 'speech', at: event.at } as const;
  if (event.type === 'text_delta' || event.type === 'turn_ended') items.delete('delay');
  switch (event.type) {
    case 'message':
      items.set(key, { ...speech, from: 'customer', text: event.text, files: event.files });
      break;
    case 'staff_message':
      items.set(key, { ...speech, from: 'staff', text: event.text, name: nameOf?.(event.by) ?? event.name });
      break;
    case 'notice':
      items.set(key, { ...speech, from: 'agent', text: event.text });
      break;
    case 'text_delta': {
      const before = items.get(event.replyId);
      const text = (before?.kind === 'speech' ? before.text : '') + event.text;
      items.set(event.replyId, { ...speech, from: 'agent', text });
      break;
    }
    case 'reply':
      items.set(event.replyId, { ...speech, from: 'agent', text: event.text, citations: event.citations });
      break;
    case 'reply_discarded':
      items.delete(event.replyId);
      break;
    case 'reply_delayed':
      items.set('delay', { kind: 'aside', text: say('delayed'), at: event.at });
      break;
    default:
  }
}
