import { sql, type RawBuilder } from 'kysely';
import { isPostgres } from '../dialect';
import type { Db } from '../schema';
import { hasRows, tableOf } from '../table-of';
import type { Term } from './words';

// `holdline_words` has a row for each case: FTS5 in SQLite, and a tsvector in PostgreSQL. Words hold no ASCII
// punctuation, so nothing that a person types can reach the syntax of either.

/** `words` are joined by spaces. */
export type CaseWords = { number: number; words: string };

export async function readWords(db: Db, numbers: number[]): Promise<Map<number, string>> {
  const words = isPostgres(db) ? sql`array_to_string(tsvector_to_array(words), ' ')` : sql`words`;
  const { rows } = await sql<CaseWords>`
    select rowid as number, ${words} as words from holdline_words where rowid in (${sql.join(numbers)})`.execute(db);
  return new Map(rows.map((row) => [row.number, row.words]));
}

export async function saveWords(db: Db, rows: CaseWords[]): Promise<void> {
  if (!hasRows(rows)) return;
  const given = tableOf(db, rows);
  const statement = isPostgres(db)
    ? sql`
        insert into holdline_words select number, array_to_tsvector(string_to_array(words, ' ')) from ${given} as given
        on conflict (rowid) do update set words = excluded.words`
    : sql`insert or replace into holdline_words (rowid, words) select number, words from ${given} order by number`;
  await statement.execute(db);
}

/** A query for the numbers of the cases that have every term. */
export function matching(db: Db, terms: Term[]): RawBuilder<{ rowid: number }> {
  const [quote, prefix, or, and] = isPostgres(db) ? ["'", ':*', ' | ', ' & '] : ['"', '*', ' OR ', ' AND '];
  const query = terms
    .map((term) => term.map(({ word, isPrefix }) => quote + word + quote + (isPrefix ? prefix : '')))
    .map((choices) => `(${choices.join(or)})`)
    .join(and);
  const matches = isPostgres(db) ? sql`words @@ cast(${query} as tsquery)` : sql`holdline_words match ${query}`;
  return sql`select rowid from holdline_words where ${matches}`;
}
