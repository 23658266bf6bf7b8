import type { EventBody } from '../../contract/events';
import type { Unread } from '../../contract/transcript';
import { readMessages } from '../../store/event-log';
import type { Scope } from '../../store/schema';
import { escapeStaffTag, type Block } from './messages';
import { resultBlocks } from './result-blocks';

/** Older unread messages stay in the event log only, so that a flood cannot make a request that is too long. */
const MAX_TEXT_LENGTH = 400_000;

/** The next user message: results first, then what the customer and staff wrote. */
export async function userContent(scope: Scope, unread: Unread): Promise<Block[]> {
  const texts = (await readMessages(scope, unread.messages)).flatMap(textOf);
  let length = texts.reduce((sum, text) => sum + text.length, 0);
  while (length > MAX_TEXT_LENGTH) length -= texts.shift()?.length ?? 0;
  return [
    ...(await resultBlocks(scope, unread)),
    ...texts.map((text): Block => ({ type: 'text', text: text.toWellFormed() })),
  ];
}

function textOf(event: EventBody): string[] {
  const fromStaff = (text: string) => [`<staff>${escapeStaffTag(text)}</staff>`];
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
