import type { Kysely } from 'kysely';
import { dropTriggers } from '../statements';

/** `cases/update-case.ts` does their work. `holdline_open_case` has gone with the old tenant columns. */
export function dropCaseTriggers(db: Kysely<unknown>): Promise<void> {
  return dropTriggers(db, {
    holdline_note_handoff: 'holdline_conversations',
    holdline_note_pending_insert: 'holdline_pending',
    holdline_note_pending_delete: 'holdline_pending',
    holdline_note_event: 'holdline_events',
    holdline_mark_unread: 'holdline_cases',
  });
}
