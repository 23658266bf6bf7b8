import { changeRoot } from '../adapt/change-root';
import { messagesOf, type ClaudeContext } from '../../transcript/context';
import type { Message } from '../../transcript/messages';
import { fileIdsIn } from './file-label';

/** The files that Claude is to see, in all of the context or in some of its messages. Oldest first. */
export function shownFiles(context: ClaudeContext, messages: Message[] = messagesOf(context)): string[] {
  return fileIdsIn(messages).filter((id) => !context.root.refusedMedia?.includes(id));
}

/** The root records it, so every later request leaves out the same files. */
export function leaveOutFiles(context: ClaudeContext, ids: string[], roundId: string): ClaudeContext {
  if (ids.length === 0) return context;
  const refusedMedia = [...(context.root.refusedMedia ?? []), ...ids];
  return changeRoot(context, { ...context.root, refusedMedia }, roundId);
}
