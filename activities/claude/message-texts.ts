import type { EventBody } from '../../contract/events';
import { readMessages } from '../../store/event-log';
import type { Scope } from '../../store/schema';
import { escapeStaffTag, staffText } from './messages';

/** Older unread messages stay in the event log only, so that a flood cannot make a request that is too long. */
const MAX_TEXT_LENGTH = 400_000;

/** What the customer and staff wrote, as Claude reads it. */
export async function messageTexts(scope: Scope, keys: string[]): Promise<string[]> {
  const texts = (await readMessages(scope, keys)).flatMap(textOf);
  let length = texts.reduce((sum, text) => sum + text.length, 0);
  while (length > MAX_TEXT_LENGTH) length -= texts.shift()?.length ?? 0;
  return texts.map((text) => text.toWellFormed());
}

function textOf(event: EventBody): string[] {
  const fromStaff = (text: string) => [staffText(text)];
  switch (event.type) {
    case 'message':
      return [escapeStaffTag(event.text)];
    case 'staff_message':
      return fromStaff(`A member of staff wrote to the customer: ${event.text}`);
    case 'handback':
      return fromStaff(
        `Staff handed the conversation back to you.${event.note ? ` Their note to you: ${event.note}` : ''}`,
      );
    default:
      return [];
  }
}
