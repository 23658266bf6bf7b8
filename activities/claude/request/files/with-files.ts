import type { Prompt } from '../../transcript/context';
import { staffText, textBlock, type Block, type Message } from '../../transcript/messages';
import { fileIdOfBlock } from './file-label';

const LEFT_OUT = staffText(
  'Automatic note: that file cannot be shown to you here. Do not guess what it holds. If you need it, ask the customer to send it again by itself, or only the part that matters.',
);

/** Puts each file after its label, or a note if the root has left it out. */
export function withFiles(messages: Message[], { root, files }: Pick<Prompt, 'root' | 'files'>): Message[] {
  // Citations count documents from the start, so those after a gap would point at the wrong one.
  let hasGap = false;

  function adaptBlock(block: Block, role: Message['role']): Block[] {
    if (role !== 'user') return [hasGap && block.type === 'text' ? textBlock(block.text) : block];
    const id = fileIdOfBlock(block);
    if (!id) return [block];
    const medium = root.refusedMedia?.includes(id) ? undefined : files?.get(id);
    hasGap ||= !medium;
    if (medium?.type === 'document' && root.citesFiles) return [block, { ...medium, citations: { enabled: true } }];
    return [block, medium ?? textBlock(LEFT_OUT)];
  }

  return messages.map(({ role, content }) => ({ role, content: content.flatMap((block) => adaptBlock(block, role)) }));
}
