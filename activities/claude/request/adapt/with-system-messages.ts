import { staffText, systemNoteIn, textBlock, type Message } from '../../transcript/messages';

/** A system message has to follow a user's. */
const NOTHING_WRITTEN = textBlock(staffText('Automatic note: the customer has written nothing new.'));

/** Moves the system notes of each user message into a system message after it. */
export function withSystemMessages(messages: Message[]): Message[] {
  return messages.flatMap((message, index): Message[] => {
    const notes = message.role === 'user' ? message.content.flatMap((block) => systemNoteIn(block) ?? []) : [];
    // Only a reply may follow one.
    if (notes.length === 0 || messages[index + 1]?.role === 'user') return [message];
    const rest = message.content.filter((block) => systemNoteIn(block) === undefined);
    return [
      { role: 'user', content: rest.length > 0 ? rest : [NOTHING_WRITTEN] },
      { role: 'system', content: notes.map(textBlock) },
    ];
  });
}
