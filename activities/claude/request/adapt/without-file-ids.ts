import type { Block, Message } from '../../transcript/messages';

/** The first release stores citations as they come, with a `file_id` that a request may not have. */
export function withoutFileIds(messages: Message[]): Message[] {
  return messages.map(({ role, content }) => ({ role, content: content.map(adaptBlock) }));
}

function adaptBlock(block: Block): Block {
  if (block.type !== 'text' || !block.citations) return block;
  return { ...block, citations: block.citations.map((citation) => ({ ...citation, file_id: undefined })) };
}
