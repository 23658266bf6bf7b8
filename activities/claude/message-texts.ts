import type { EventBody } from '../../contract/events';
import { readMessages } from '../../store/event-log';
import type { Scope } from '../../store/schema';
import { escapeStaffTag, staffText } from './messages';

/** What the customer and staff wrote, as Claude reads it. */
export async function messageTexts(scope: Scope, keys: string[]): Promise<string[]> {
  return (await readMessages(scope, keys)).flatMap(textOf).map((text) => text.toWellFormed());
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
