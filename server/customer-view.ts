import type { ConversationStatus, InboxItem } from '../client';
import type { CustomerPending, CustomerStatus } from '../contract/conversations';
import { requestForCustomer } from '../contract/customer-request';

export function statusForCustomer(status: ConversationStatus): Omit<CustomerStatus, 'id'> {
  const { agent, state, queued, offset, pending, approved } = status;
  const open = pending.filter(({ kind }) => kind !== 'late_finish');
  return { agent, state, queued, offset, approved, pending: open.map(pendingForCustomer) };
}

function pendingForCustomer(item: InboxItem): CustomerPending {
  const { kind, toolUseId, tool, since } = item;
  const own = item.queued?.filter(({ by }) => by === item.principalId);
  return {
    kind,
    toolUseId,
    tool,
    since,
    ...(item.kind === 'approval' && requestForCustomer(item)),
    ...(own?.length && { queued: own }),
  };
}
