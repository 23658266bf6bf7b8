import type { EventBody } from '../../contract/events';
import type { Locked } from '../schema';

// What staff note on a case. The conversation's lock keeps news from arriving between a look and its write.

function caseOf({ db, id }: Locked) {
  return db.selectFrom('holdline_cases').selectAll().where('conversation_id', '=', id).executeTakeFirstOrThrow();
}

/** Does nothing if there is news after `offset`. */
export async function markRead(locked: Locked, staffId: string, offset: number): Promise<void> {
  const { number, news_offset } = await caseOf(locked);
  if (offset < news_offset) return;
  await locked.db
    .insertInto('holdline_reads')
    .values({ case_number: number, staff_id: staffId })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

/** Takes away the case's read marks, since `event` is news. */
export async function markUnread(locked: Locked, event: EventBody): Promise<void> {
  const { db, id } = locked;
  const number = db.selectFrom('holdline_cases').select('number').where('conversation_id', '=', id);
  const marks = db.deleteFrom('holdline_reads').where('case_number', '=', number);
  const approver = await approverBefore(locked, event);
  await (approver === undefined ? marks : marks.where('staff_id', '<>', approver)).execute();
}

/** The request that follows an approval is no news to the approver. */
async function approverBefore(locked: Locked, event: EventBody): Promise<string | undefined> {
  if (event.type !== 'approval_requested' || !event.steps || (event.change ?? 'edited') !== 'edited') return undefined;
  const { db, id } = locked;
  const { news_offset } = await caseOf(locked);
  const decisions = await db
    .selectFrom('holdline_events')
    .select('json')
    .where('conversation_id', '=', id)
    .where('position', '>', news_offset)
    .where('json', 'like', '{"type":"decision"%')
    .orderBy('position', 'desc')
    .execute();
  return decisions
    .map(({ json }) => JSON.parse(json) as Extract<EventBody, { type: 'decision' }>)
    .find(({ toolUseId, verdict }) => toolUseId === event.toolUseId && verdict === 'accepted')?.by;
}

/** Gives the claim that then holds, which is another's if they were first and `force` is not set. */
export async function claimCase(locked: Locked, staffId: string, force: boolean): Promise<{ by: string; at: string }> {
  const { claimed_by: by, claimed_at: at } = await caseOf(locked);
  if (by !== null && at !== null && (by === staffId || !force)) return { by, at };
  const claim = { by: staffId, at: new Date().toISOString() };
  await locked.db
    .updateTable('holdline_cases')
    .set({ claimed_by: claim.by, claimed_at: claim.at })
    .where('conversation_id', '=', locked.id)
    .execute();
  return claim;
}

/** Leaves another's claim as it is. */
export async function releaseCase({ db, id }: Locked, staffId: string): Promise<void> {
  await db
    .updateTable('holdline_cases')
    .set({ claimed_by: null, claimed_at: null })
    .where('conversation_id', '=', id)
    .where('claimed_by', '=', staffId)
    .execute();
}
