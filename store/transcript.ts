import { sql } from 'kysely';
import type { EntryRow, Locked, Scope } from './schema';

/** The entry that follows `parent`. A root starts a chain, or changes the definition for what follows it. */
export function nextEntry(parent: EntryRow | undefined, id: string, kind: EntryRow['kind'], value: unknown): EntryRow {
  return {
    id,
    parent_id: parent?.id ?? null,
    root_id: kind === 'root' || !parent ? id : parent.root_id,
    depth: parent ? parent.depth + 1 : 0,
    kind,
    json: JSON.stringify(value),
  };
}

export async function addEntries({ db, id }: Locked, entries: EntryRow[]): Promise<void> {
  await db
    .insertInto('holdline_entries')
    .values(entries.map((entry) => ({ conversation_id: id, ...entry })))
    .execute();
}

export function readEntry({ db, id }: Scope, entryId: string): Promise<EntryRow> {
  return db
    .selectFrom('holdline_entries')
    .selectAll()
    .where('conversation_id', '=', id)
    .where('id', '=', entryId)
    .executeTakeFirstOrThrow();
}

/** The branch that ends at `head`, oldest first: all of it, or only what the newest summary has not replaced. */
export async function readBranch({ db, id }: Scope, head: string, extent: 'whole' | 'context'): Promise<EntryRow[]> {
  // A cross join keeps SQLite from turning the walk around and scanning the conversation at each step.
  const { rows } = await sql<EntryRow>`
    with recursive branch as (
      select * from holdline_entries where conversation_id = ${id} and id = ${head}
      union all
      select parent.* from branch cross join holdline_entries parent
      where parent.conversation_id = ${id} and parent.id = branch.parent_id
      ${extent === 'context' ? sql`and branch.kind <> 'summary'` : sql``}
    )
    select id, parent_id, root_id, depth, kind, json from branch`.execute(db);
  return rows.sort((a, b) => a.depth - b.depth);
}

/** Keeps what a round reported to the workflow, so that a retry does not pay for the reply again. */
export async function saveRound({ db, id }: Locked, roundId: string, report: unknown): Promise<void> {
  await db
    .insertInto('holdline_rounds')
    .values({ conversation_id: id, id: roundId, report: JSON.stringify(report) })
    .execute();
}

export async function readRound({ db, id }: Scope, roundId: string): Promise<unknown> {
  const row = await db
    .selectFrom('holdline_rounds')
    .select('report')
    .where('conversation_id', '=', id)
    .where('id', '=', roundId)
    .executeTakeFirst();
  return row && JSON.parse(row.report);
}

/** A copy stands for its original on another branch. */
export const copyId = (entryId: string, roundId: string) => `${entryId}~${roundId}`;

/** Whether `entryId`, or a copy of it, is `head` or one of its ancestors. */
export async function isOnBranch(scope: Scope, head: string, entryId: string): Promise<boolean> {
  const { depth } = await readEntry(scope, entryId);
  const { rows } = await sql<{ id: string }>`
    with recursive branch as (
      select id, parent_id, depth from holdline_entries where conversation_id = ${scope.id} and id = ${head}
      union all
      select parent.id, parent.parent_id, parent.depth from branch cross join holdline_entries parent
      where parent.conversation_id = ${scope.id} and parent.id = branch.parent_id and branch.depth > ${depth}
    )
    select id from branch where depth = ${depth}`.execute(scope.db);
  return rows.some(({ id }) => id.split('~')[0] === entryId);
}
