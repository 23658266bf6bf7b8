import type { CaseOrder, CaseView } from '../../../../client';

/** Each view's name, the order that it opens in, and what it says when it is empty. */
export const VIEWS: Record<CaseView, { name: string; order: CaseOrder; empty: string }> = {
  decisions: { name: 'Decisions', order: 'waiting', empty: 'No decision is waiting.' },
  handed_off: { name: 'Needs a person', order: 'waiting', empty: 'Nobody needs a person.' },
  mine: { name: 'Mine', order: 'activity', empty: 'You have claimed no case.' },
  unread: { name: 'Unread', order: 'activity', empty: 'Nothing is unread.' },
  all: { name: 'All', order: 'activity', empty: 'No conversations yet.' },
};

export const ORDERS: Record<CaseOrder, string> = { waiting: 'Longest wait', activity: 'Last activity' };
