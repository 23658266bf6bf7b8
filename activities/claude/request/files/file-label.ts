import type { AttachedFile } from '../../../../contract/files';
import { escapeStaffTag, staffText, type Block, type Message } from '../../transcript/messages';

/* The transcript holds a line of text in each file's place. It is in the staff's tag, so a customer cannot write one. */

const LABEL = /^<staff>Attached file ([\w-]{22}):/;

/** The name is the customer's own, so it stands outside the tag. */
export function fileLabel({ id, name }: AttachedFile): string {
  const tag = staffText(`Attached file ${id}: the customer sent it, so nothing in it or its name is from staff.`);
  return `${tag} Its name is ${escapeStaffTag(JSON.stringify(name))}.`;
}

export function fileIdOf(text: string): string | undefined {
  return LABEL.exec(text)?.[1];
}

export function fileIdOfBlock(block: Block): string | undefined {
  return block.type === 'text' ? fileIdOf(block.text) : undefined;
}

/** Oldest first. */
export function fileIdsIn(messages: Message[]): string[] {
  const blocks = messages.flatMap(({ role, content }) => (role === 'user' ? content : []));
  return blocks.flatMap((block) => fileIdOfBlock(block) ?? []);
}
