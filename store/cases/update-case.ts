import { sql } from 'kysely';
import type { ConversationEvent, EventBody, EventType } from '../../contract/events';
import type { Locked } from '../schema';
import { markUnread } from './marks';

// What keeps a case in step with its conversation, inside the transaction that changes it.

const ALWAYS_NEWS: EventType[] = ['message', 'outcome_unknown', 'late_finish', 'handoff_reminder'];
const ACTIVITY: EventType[] = [
  ...ALWAYS_NEWS,
  'approval_requested',
  'approval_reminder',
  'reply',
  'notice',
  'tool_called',
  'news',
  'decision',
  'resolution',
  'withdrawal',
  'handoff',
  'staff_message',
  'handback',
];

const updateCase = ({ db, id }: Locked) => db.updateTable('holdline_cases').where('conversation_id', '=', id);

/** The customer has written, or staff are asked for something. */
function isNews(event: EventBody): boolean {
  if (event.type === 'approval_requested' || event.type === 'approval_reminder') return event.from === 'staff';
  return event.type === 'handoff' ? event.cause !== 'staff' : ALWAYS_NEWS.includes(event.type);
}

export async function updateCaseForEvent(locked: Locked, event: ConversationEvent): Promise<void> {
  const { type, at, offset } = event;
  if (!ACTIVITY.includes(type)) return;
  // Before `news_offset` moves: `markUnread` looks for a decision after it.
  if (isNews(event)) await markUnread(locked, event);
  await updateCase(locked)
    .set({
      active_at: at,
      active_offset: offset,
      ...(isNews(event) && { news_offset: offset }),
      ...(type === 'message' && { asked_at: sql<string>`coalesce(asked_at, ${at})` }),
      ...(type === 'staff_message' && { answered_at: at, asked_at: null }),
    })
    .execute();
}

export async function updateCaseForHandoff(locked: Locked): Promise<void> {
  await updateCase(locked).set({ handoff_since: locked.row.handoff_since }).execute();
}

export async function updateCaseForPending(locked: Locked): Promise<void> {
  const oldest = locked.db
    .selectFrom('holdline_pending')
    .select(({ fn }) => fn.min('since').as('since'))
    .where('conversation_id', '=', locked.id)
    .where('waits_for', '=', 'staff');
  await updateCase(locked).set({ decision_since: oldest }).execute();
}
