import type { FoundCase } from '../../store/cases/case-list';
import { readPreviews } from '../../store/cases/previews';
import { listPending } from '../../store/ledger/pending';
import type { Db } from '../../store/schema';
import type { Case } from '../../contract/cases';
import { inClaudesOrder, savedStatus } from '../status';

/** Leaves out a case that has been erased since it was found. */
export async function describeCases(db: Db, found: FoundCase[]): Promise<Case[]> {
  if (found.length === 0) return [];
  const ids = found.map(({ id }) => id);
  const [conversations, previews, pending] = await Promise.all([
    db.selectFrom('holdline_conversations').selectAll().where('id', 'in', ids).execute(),
    readPreviews(db, found),
    listPending(db, { conversationIds: ids, forStaff: true }),
  ]);

  return found.flatMap((row) => {
    const conversation = conversations.find(({ id }) => id === row.id);
    if (!conversation) return [];
    const status = savedStatus(conversation);
    return {
      id: row.id,
      agent: row.agent,
      principalId: row.principal_id,
      ...(conversation.channel && { channel: conversation.channel }),
      state: status.state,
      handoff: status.handoff,
      createdAt: conversation.created_at,
      activeAt: row.active_at,
      waitingSince: row.waiting_since ?? undefined,
      urgent: row.is_urgent === 1,
      pending: inClaudesOrder(
        pending.filter(({ conversationId }) => conversationId === row.id),
        status,
      ),
      unread: row.unread === 1,
      claim: row.claimed_by && row.claimed_at ? { by: row.claimed_by, at: row.claimed_at } : undefined,
      preview: previews.get(row.id),
    };
  });
}
