import { sql, type RawBuilder, type Selectable } from 'kysely';
import type { CaseOrder } from '../../contract/cases';
import type { CaseRow, Db } from '../schema';

export type FoundCase = Selectable<CaseRow> & { id: string; key: string; unread: number };

/** Some cases in one order, from a place on. The conditions are on `cases`. */
export interface CaseList {
  order: CaseOrder;
  isRising: boolean;
  /** The key of that place, unless it is an end. */
  start?: string;
  isListed: RawBuilder<unknown>;
  isUnread: RawBuilder<boolean>;
  limit: number;
}

export const keyOf = ({ order }: Pick<CaseList, 'order'>) => sql.ref(`${order}_key`);

export function inOrder(list: CaseList): RawBuilder<unknown> {
  const way = sql.raw(list.isRising ? 'asc' : 'desc');
  return sql`order by ${keyOf(list)} ${way}, conversation_id ${way}`;
}

/** A query for the first of the list's cases that meet a condition. */
export const firstOf = (list: CaseList, condition: RawBuilder<unknown> = sql`true`) =>
  sql`select * from holdline_cases as cases where ${list.isListed} and ${condition} ${inOrder(list)} limit ${list.limit}`;

/** The first of the cases that these queries give. */
export async function pageOf(db: Db, list: CaseList, ...queries: RawBuilder<unknown>[]): Promise<FoundCase[]> {
  const all = sql.join(
    queries.map((query) => sql`select * from (${query}) as cases`),
    sql` union `,
  );
  const { rows } = await sql<FoundCase>`
    select *, conversation_id as id, ${keyOf(list)} as key, cast(${list.isUnread} as integer) as unread
    from (${all} ${inOrder(list)} limit ${list.limit}) as cases ${inOrder(list)}`.execute(db);
  return rows;
}
