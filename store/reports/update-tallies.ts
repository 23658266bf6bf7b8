import { setTimeout } from 'node:timers/promises';
import { sql } from 'kysely';
import { isPostgres } from '../dialect';
import { mayBeOfTypes, parseOfTypes } from '../events/events-of-types';
import type { Db, Locked } from '../schema';
import { hasRows, tableOf } from '../table-of';
import { TALLIED_EVENTS, tallyOf } from './tally';

/** Few, since SQLite holds up the whole process for a batch. */
const A_BATCH = 100;

type Worked = Awaited<ReturnType<typeof workOut>>;

/** One pass over the conversations that have changed since they were tallied. No turn waits for this. */
export async function updateTallies(db: Db, isStopped: () => boolean): Promise<void> {
  for (let after = 0; !isStopped();) {
    const stale = await tallies(db)
      .whereRef('changes_tallied', '<', 'changes')
      .where('number', '>', after)
      .orderBy('number')
      .limit(A_BATCH)
      .execute();
    if (stale.length === 0) return;
    const worked = await workOut(db, stale);
    const began = performance.now();
    await db.transaction().execute((transaction) => save(transaction, worked));
    if (stale.length < A_BATCH) return;
    after = Math.max(...stale.map(({ number }) => number));
    // SQLite has one lock for all writers, who must get their turn.
    await setTimeout(performance.now() - began);
  }
}

/** For a conversation that is about to be erased, after which nothing could be counted. */
export async function updateTally({ db, id }: Locked): Promise<void> {
  await db
    .updateTable('holdline_tallies')
    .set({ changes: sql`changes + 1` })
    .where('conversation_id', '=', id)
    .execute();
  await save(db, await workOut(db, await tallies(db).where('id', '=', id).execute()));
}

function tallies(db: Db) {
  const rounds = sql<number>`(select cast(count(*) as integer) from holdline_rounds where conversation_id = conversation.id)`;
  return db
    .selectFrom('holdline_tallies')
    .innerJoin('holdline_conversations as conversation', 'conversation.id', 'conversation_id')
    .select(['number', 'changes', 'id', 'principal_id', 'status', 'usage', rounds.as('rounds')]);
}

/** The events are read after the count of changes, so a change that they miss leaves the tally stale. */
async function workOut(db: Db, conversations: Awaited<ReturnType<ReturnType<typeof tallies>['execute']>>) {
  const rowsById = new Map(conversations.map(({ id }) => [id, [] as { position: number; at: string; json: string }[]]));
  const rows = await db
    .selectFrom('holdline_events')
    .select(['conversation_id', 'position', 'at', 'json'])
    .where('conversation_id', 'in', [...rowsById.keys()])
    .where(sql<boolean>`json not like '{"type":"text_delta"%'`)
    .where(mayBeOfTypes(TALLIED_EVENTS))
    .orderBy('conversation_id')
    .orderBy('position')
    .execute();
  for (const row of rows) rowsById.get(row.conversation_id)?.push(row);
  return conversations.map(({ id, number, changes, ...conversation }) => ({
    number,
    changes,
    ...tallyOf(conversation, parseOfTypes(rowsById.get(id) ?? [], TALLIED_EVENTS)),
  }));
}

/** Passes over those that have been erased meanwhile, or that another process has tallied as far. */
async function save(db: Db, worked: Worked): Promise<void> {
  const given = worked.map(({ number, changes, tally }) => ({ number, changes_tallied: changes, ...tally }));
  if (!hasRows(given)) return;
  if (isPostgres(db)) {
    // In one order, so that two processes cannot deadlock.
    const numbers = given.map(({ number }) => number);
    const rows = db.selectFrom('holdline_tallies').select('number').where('number', 'in', numbers);
    await rows.orderBy('number').forNoKeyUpdate().execute();
  }
  const columns = Object.keys(given[0]).filter((column) => column !== 'number');
  const { rows } = await sql<{ number: number }>`
    update holdline_tallies as tally
    set ${sql.join(columns.map((column) => sql`${sql.id(column)} = ${sql.id('given', column)}`))}
    from ${tableOf(db, given)} as given
    where tally.number = given.number and tally.changes_tallied < given.changes_tallied and conversation_id is not null
    returning ${sql.raw(isPostgres(db) ? 'tally.number' : 'number')}`.execute(db);

  const saved = rows.map(({ number }) => number);
  if (saved.length > 0) await db.deleteFrom('holdline_needs').where('tally', 'in', saved).execute();
  const needs = worked.flatMap(({ number, needs }) =>
    saved.includes(number) ? needs.map((need) => ({ tally: number, ...need })) : [],
  );
  if (!hasRows(needs)) return;
  const names = sql.join(Object.keys(needs[0]).map((name) => sql.id(name)));
  await sql`insert into holdline_needs (${names}) select ${names} from ${tableOf(db, needs)} as given`.execute(db);
}
