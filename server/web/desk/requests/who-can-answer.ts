import type { Me } from '../../api';
import type { Approval } from './history';

/** Changes when people are asked something new, and so tells whether a draft was written for this request. */
export function questionOf({ version, since, step, summary, input, terms }: Approval): string {
  return JSON.stringify([version ?? since, step, summary, input, terms]);
}

const stepOf = ({ steps, step = 1 }: Approval) => steps?.[step - 1] ?? { count: 1, approvedBy: [] as string[] };

/** Why this person cannot decide the request, if they cannot. */
export function obstacleFor(item: Approval, me: Me): string | undefined {
  if (item.from === 'customer') return 'Waiting for the customer, who has to confirm this.';
  if (item.steps?.some(({ from, approvedBy }) => from === 'staff' && approvedBy.includes(me.id)))
    return 'You have approved this. It still needs someone else.';
  if (item.role && !me.roles.includes(item.role)) return `This needs the role ${item.role}, which you do not have.`;
  return undefined;
}

/** Whether the answers that wait for a worker leave this person nothing to add. */
export function isAnsweredInQueue(item: Approval, me: Me): boolean {
  const { queued = [] } = item;
  const { count, approvedBy } = stepOf(item);
  const endsIt = queued.some(({ answer, by, input }) => answer !== 'approve' || by === me.id || input);
  return endsIt || (queued.length > 0 && approvedBy.length + queued.length >= count);
}
