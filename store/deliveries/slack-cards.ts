import type { Locked, Scope, SlackCardRow } from '../schema';

/** Names a card within its conversation. */
export type CardKey = Pick<SlackCardRow, 'kind' | 'subject'>;

function cards({ db, id }: Scope) {
  return db.selectFrom('holdline_slack_cards').selectAll().where('conversation_id', '=', id);
}

export function findCard(scope: Scope, { kind, subject }: CardKey): Promise<SlackCardRow | undefined> {
  return cards(scope).where('kind', '=', kind).where('subject', '=', subject).executeTakeFirst();
}

export function listCards(scope: Scope): Promise<SlackCardRow[]> {
  return cards(scope).orderBy('ts').execute();
}

export async function saveCard({ db, id }: Locked, card: SlackCardRow): Promise<void> {
  await db
    .insertInto('holdline_slack_cards')
    .values({ ...card, conversation_id: id })
    .onConflict((conflict) => conflict.columns(['conversation_id', 'kind', 'subject']).doUpdateSet(card))
    .execute();
}

/** Where Slack has a copy of something from the conversation, if anywhere. */
export async function exportCards(scope: Scope): Promise<{ slackCards?: { channel: string; ts: string }[] }> {
  const slackCards = (await listCards(scope)).flatMap(({ channel, ts }) => (ts ? [{ channel, ts }] : []));
  return slackCards.length > 0 ? { slackCards } : {};
}
