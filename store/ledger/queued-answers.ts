import type { QueuedAnswer } from '../../contract/inbox';
import type { Payload } from '../../contract/signals';
import type { Db } from '../schema';

type Sent = Partial<Payload<'approval'> & Payload<'resolution'>>;

/** Oldest first. A withdrawal is the customer's, and has no `by`. */
export async function queuedAnswers(db: Db, conversationId?: string) {
  let query = db
    .selectFrom('holdline_receipts')
    .select(['conversation_id', 'signal', 'payload', 'position'])
    .where('verdict', 'is', null)
    .where('signal', 'in', ['approval', 'withdrawal', 'resolution']);
  if (conversationId) query = query.where('conversation_id', '=', conversationId);

  const rows = (await query.execute()).toSorted((a, b) => a.position - b.position);
  return rows.map(({ conversation_id, signal, payload }) => {
    const { toolUseId, by, decision, happened, input } = JSON.parse(payload ?? '{}') as Sent;
    const resolution = happened ? 'happened' : 'did_not_happen';
    const answer: QueuedAnswer['answer'] = signal === 'withdrawal' ? 'withdraw' : (decision ?? resolution);
    return { conversationId: conversation_id, toolUseId, answer, by, input };
  });
}
