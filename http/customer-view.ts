import type { ConversationStatus, InboxItem } from '../client';
import { requestForCustomer, type CustomerRequest } from '../contract/customer-request';
import { pick } from '../contract/pick';

export type CustomerPending = Pick<InboxItem, 'kind' | 'toolUseId' | 'tool' | 'since' | 'queued'> &
  Partial<CustomerRequest>;

export function statusForCustomer({ agent, state, queued, offset, pending, approved }: ConversationStatus): object {
  const open = pending.filter(({ kind }) => kind !== 'late_finish');
  return { agent, state, queued, offset, approved, pending: open.map(pendingForCustomer) };
}

function pendingForCustomer(item: InboxItem): object {
  const own = item.queued?.filter(({ by }) => by === item.principalId);
  return {
    ...pick(item, ['kind', 'toolUseId', 'tool', 'since']),
    ...(item.kind === 'approval' && requestForCustomer(item)),
    ...(own?.length && { queued: own }),
  };
}
