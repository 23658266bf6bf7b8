import { setTimeout } from 'node:timers/promises';
import { sql } from 'kysely';
import type { EventBody } from '../../contract/events';
import { isPostgres } from '../dialect';
import type { Db } from '../schema';
import { hasRows, tableOf } from '../table-of';
import { readWords, saveWords } from './word-table';
import { wordOfId, wordsOf } from './words';

/** Few, since SQLite holds up the whole process for a batch. */
const CASES_A_BATCH = 20;
/** In characters, for one case. PostgreSQL takes a megabyte. */
const MAX_WORDS_LENGTH = 150_000;
/** What people wrote or were shown, and what tools were given. */
const SEARCHED = ['text', 'summary', 'customerSummary', 'reason', 'note', 'input'];

type Stale = Awaited<ReturnType<typeof staleCases>>[number];

/** Adds the words of new events to the index, newest cases first. No turn waits for this: `active_offset` tells what is new. */
export async function indexWords(db: Db, isStopped: () => boolean): Promise<void> {
  while (!isStopped()) {
    const cases = await staleCases(db);
    if (cases.length === 0) return;
    const words = await gatherWords(db, cases);
    const began = performance.now();
    await db.transaction().execute((transaction) => save(transaction, cases, words));
    if (cases.length < CASES_A_BATCH) return;
    // SQLite has one lock for all writers, who must get their turn.
    await setTimeout(performance.now() - began);
  }
}

function staleCases(db: Db) {
  return db
    .selectFrom('holdline_cases')
    .select(['number', 'conversation_id', 'principal_id', 'indexed_offset', 'active_offset'])
    .whereRef('indexed_offset', '<', 'active_offset')
    .orderBy('number', 'desc')
    .limit(CASES_A_BATCH)
    .execute();
}

/** All the words of each case whose words have changed. */
async function gatherWords(db: Db, cases: Stale[]): Promise<Map<number, string>> {
  const numbers = cases.map(({ number }) => number);
  const known = await readWords(db, numbers);
  const events = await db
    .selectFrom('holdline_cases as case')
    .innerJoin('holdline_events as event', 'event.conversation_id', 'case.conversation_id')
    .select(['case.number', 'event.json'])
    .where('case.number', 'in', numbers)
    .whereRef('event.position', '>', 'case.indexed_offset')
    .where(sql<boolean>`event.json not like '{"type":"text_delta"%'`)
    .execute();

  const changed = new Map<number, string>();
  for (const { number, conversation_id, principal_id } of cases) {
    const old = known.get(number)?.split(' ') ?? [];
    const added = events.filter((event) => event.number === number).flatMap(({ json }) => wordsOfEvent(json));
    const words = new Set([wordOfId(conversation_id), ...wordsOf(principal_id), ...added, ...old]);
    if (words.size > old.length) changed.set(number, withinLimit([...words].join(' ')));
  }
  return changed;
}

function wordsOfEvent(json: string): string[] {
  const event = JSON.parse(json) as EventBody;
  const texts = Object.entries(event).flatMap(([field, value]) => (SEARCHED.includes(field) ? textsIn(value) : []));
  if (event.type === 'message') texts.push(...(event.files ?? []).map(({ name }) => name));
  const words = texts.flatMap(wordsOf);
  return 'toolUseId' in event && event.toolUseId ? [wordOfId(event.toolUseId), ...words] : words;
}

function textsIn(value: unknown): string[] {
  if (typeof value === 'string' || typeof value === 'number') return [String(value)];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

function withinLimit(words: string): string {
  return words.length > MAX_WORDS_LENGTH ? words.slice(0, words.lastIndexOf(' ', MAX_WORDS_LENGTH)) : words;
}

/** Passes over the cases that have been erased meanwhile, or indexed by another process. */
async function save(db: Db, cases: Stale[], words: Map<number, string>): Promise<void> {
  const read = cases.map(({ number, indexed_offset, active_offset }) => ({ number, indexed_offset, active_offset }));
  if (!hasRows(read)) return;
  if (isPostgres(db)) {
    // In one order, so that two processes cannot deadlock.
    const numbers = read.map(({ number }) => number);
    await db
      .selectFrom('holdline_cases')
      .select('number')
      .where('number', 'in', numbers)
      .orderBy('number')
      .forNoKeyUpdate()
      .execute();
  }
  const { rows } = await sql<{ number: number }>`
    update holdline_cases set indexed_offset = given.active_offset
    from ${tableOf(db, read)} as given
    where holdline_cases.number = given.number and holdline_cases.indexed_offset = given.indexed_offset
    returning holdline_cases.number`.execute(db);
  const won = new Set(rows.map(({ number }) => number));
  const changed = [...words].filter(([number]) => won.has(number));
  await saveWords(
    db,
    changed.map(([number, words]) => ({ number, words })),
  );
}
