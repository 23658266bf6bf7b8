import type { Notices } from '../../../contract/notices';
import { hash } from 'node:crypto';
import { appendEvent } from '../../../store/events/event-log';
import type { Locked } from '../../../store/schema';
import type { ClaudeContext } from './context';

/** Tells the customer of messages that Claude has not read. The same loss at the same place is told once. */
export async function tellUnread(locked: Locked, notices: Notices, context: ClaudeContext): Promise<void> {
  const { unreadCount, storedHead, texts } = context;
  if (unreadCount === 0) return;
  const text = notices.unread.replaceAll('{count}', String(unreadCount));
  const key = hash('sha256', JSON.stringify([storedHead, unreadCount, texts[0]]), 'base64url').slice(0, 22);
  await appendEvent(locked, { type: 'notice', kind: 'unread', text }, `unread:${key}`);
}
