import { sql, type RawBuilder } from 'kysely';
import type { CaseOrder, CaseView } from '../../contract/cases';
import type { FigureFilter } from '../../contract/report';
import { hasTopic } from '../articles/gaps/sum-mentions';
import { isCountedIn } from '../reports/is-counted-in';
import type { Db } from '../schema';
import { ofTenant, type TenantFilter } from '../conversations/tenants';
import { firstOf, keyOf, pageOf, type FoundCase } from './case-list';
import { searchCases } from './search-cases';
import { termsOf } from './words';

/** A member of staff sees their tenant's cases, but not those in which they are the customer. */
export interface Viewer {
  staffId: string;
  tenant?: TenantFilter;
}

export interface CaseQuery extends FigureFilter {
  view: CaseView;
  order: CaseOrder;
  id?: string;
  q?: string;
  agent?: string;
  principalId?: string;
  topic?: string;
}

/** A place between two cases: just before or after where one is, or was. */
export interface Gap {
  key: string;
  id: string;
  side: 'before' | 'after';
}

/** Up to `limit` cases on one side of `gap`, nearest first. */
export function findCases(
  db: Db,
  viewer: Viewer,
  query: CaseQuery,
  { direction, gap, limit }: { direction: Gap['side']; gap?: Gap; limit: number },
): Promise<FoundCase[]> {
  const isRising = (query.order === 'waiting') === (direction === 'after');
  const beyond = sql.raw((isRising ? '>' : '<') + (gap?.side === direction ? '' : '='));
  const q = query.q?.trim() ?? '';
  const terms = termsOf(q);

  const conditions = [visibleTo(viewer, query.agent), inView(viewer, query.view)];
  const asksForSilent = Boolean(q) || query.figure === 'broadcastOnly' || (query.id ?? query.principalId) !== undefined;
  if (!asksForSilent) conditions.push(sql`is_silent is null`);
  if (query.id !== undefined) conditions.push(sql`conversation_id = ${query.id}`);
  if (query.principalId !== undefined) conditions.push(sql`principal_id = ${query.principalId}`);
  if (query.topic) conditions.push(hasTopic(query.topic.split('.'), query));
  else if (query.figure ?? query.since ?? query.until) conditions.push(isCountedIn(query));
  // A customer's id need not have a letter in it.
  if (q && terms.length === 0) conditions.push(sql`principal_id = ${q}`);
  if (gap) conditions.push(sql`(${keyOf(query)}, conversation_id) ${beyond} (${gap.key}, ${gap.id})`);

  const isListed = sql.join(conditions, sql` and `);
  const list = { order: query.order, isRising, start: gap?.key, isListed, isUnread: inView(viewer, 'unread'), limit };
  return terms.length === 0 ? pageOf(db, list, firstOf(list)) : searchCases(db, list, terms);
}

export function visibleTo({ staffId, tenant }: Viewer, agent: string | undefined): RawBuilder<boolean> {
  const visible = sql<boolean>`${ofTenant('cases', tenant, { byIndex: true })} and principal_id <> ${staffId}`;
  return agent === undefined ? visible : sql`${visible} and agent = ${agent}`;
}

export function inView({ staffId }: Viewer, view: CaseView): RawBuilder<boolean> {
  const isRead = sql`exists (select 1 from holdline_reads where case_number = cases.number and staff_id = ${staffId})`;
  return {
    decisions: sql<boolean>`decision_since is not null`,
    handed_off: sql<boolean>`handoff_since is not null`,
    mine: sql<boolean>`claimed_by = ${staffId}`,
    unread: sql<boolean>`(news_offset > 0 and ${isRead} is false)`,
    all: sql<boolean>`true`,
  }[view];
}
