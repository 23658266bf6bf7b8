import type { ClaudeContext } from '../../transcript/context';
import { fileIdOf } from '../files/file-label';
import { sizeOf } from './size';

/** Leaves out as few new messages as frees `excess` bytes: the longest, and of those the oldest. The newest stays. */
export function leaveOutTexts(context: ClaudeContext, excess: number): ClaudeContext {
  const longestFirst = context.texts
    .slice(0, -1)
    .flatMap((text, index) => (fileIdOf(text) ? [] : { index, size: sizeOf(text) }))
    .toSorted((a, b) => b.size - a.size);
  const leftOut = new Set<number>();
  let freed = 0;
  for (const { index, size } of longestFirst) {
    if (freed >= excess) break;
    leftOut.add(index);
    freed += size;
  }
  const texts = context.texts.filter((_text, index) => !leftOut.has(index));
  return { ...context, texts, unreadCount: context.unreadCount + leftOut.size };
}
