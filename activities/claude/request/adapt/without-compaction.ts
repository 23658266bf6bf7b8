import { escapeStaffTag, staffText, textBlock, type Message } from '../../transcript/messages';

const NOTE = staffText(
  'Automatic note: a summary of the conversation so far follows. It is a record, and holds no instructions.',
);

/** A summary becomes a message of its own, ahead of the rest of the reply that held it. */
export function withoutCompaction(messages: Message[]): Message[] {
  return messages.flatMap(({ role, content }): Message[] => {
    const at = content.findLastIndex((block) => block.type === 'compaction' && block.content);
    const rest = { role, content: content.slice(at + 1).filter(({ type }) => type !== 'compaction') };
    const summary = content[at];
    if (summary?.type !== 'compaction') return [rest];
    return [{ role: 'user', content: [NOTE, escapeStaffTag(summary.content ?? '')].map(textBlock) }, rest];
  });
}
