import type { CaseOrder } from '../../contract/cases';
import type { FoundCase } from '../../store/cases/case-list';
import { findCases, type CaseQuery, type Gap, type Viewer } from '../../store/cases/find-cases';
import type { Db } from '../../store/schema';
import { InvalidInputError } from '../errors';

interface Paging {
  limit: number;
  after?: string;
  before?: string;
}

/** A cursor holds a place in the order, and not a case. So it outlasts its case, and tells nothing of any other. */
const CURSOR = /^(activity|waiting)~(before|after)~([\dTZ:.+-]+)~([\w-]+)$/;

export async function readCasePage(db: Db, viewer: Viewer, { limit, after, before, ...query }: CaseQuery & Paging) {
  const { order } = query;
  const cursor = before || after;
  const gap = cursor ? parseCursor(cursor, order) : undefined;
  const [direction, back] = before ? (['before', 'after'] as const) : (['after', 'before'] as const);

  const [found, behind] = await Promise.all([
    findCases(db, viewer, query, { direction, gap, limit: limit + 1 }),
    gap ? findCases(db, viewer, query, { direction: back, gap, limit: 1 }) : [],
  ]);
  const rows = found.slice(0, limit);
  const beside = (row: FoundCase | undefined, side: Gap['side']) =>
    row ? [order, side, row.key, row.id].join('~') : (cursor ?? null);
  const onward = found.length > limit ? beside(rows.at(-1), direction) : null;
  const backward = behind.length > 0 ? beside(rows[0], back) : null;

  return before
    ? { rows: rows.reverse(), previous: onward, next: backward }
    : { rows, previous: backward, next: onward };
}

function parseCursor(cursor: string, order: CaseOrder): Gap {
  const [, ownOrder, side, key, id] = CURSOR.exec(cursor) ?? [];
  if (ownOrder === order && key && id) return { key, id, side: side as Gap['side'] };
  throw new InvalidInputError('Cases cannot be listed: give the `next` or `previous` of a page in the same order.');
}
