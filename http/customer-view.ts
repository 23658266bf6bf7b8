import type { ConversationEvent, ConversationStatus, InboxItem } from '../client';
import { requestForCustomer, type CustomerRequest } from './customer-request';

type FieldsOf<Type> = (keyof Extract<ConversationEvent, { type: Type }>)[];

/** Every field that a customer is shown. A new kind of event does not compile until it is listed here. */
const SHOWN: { [Type in ConversationEvent['type']]: FieldsOf<Type> | null } = {
  message: ['id', 'text', 'files'],
  text_delta: ['replyId', 'text'],
  reply: ['replyId', 'text', 'citations'],
  reply_discarded: ['replyId'],
  reply_delayed: [],
  notice: ['kind', 'text', 'toolUseId'],
  tool_called: ['toolUseId', 'tool'],
  tool_finished: ['toolUseId', 'tool', 'outcome'],
  approval_requested: ['toolUseId', 'tool'],
  outcome_unknown: ['toolUseId', 'tool'],
  handoff: [],
  staff_message: ['id', 'text'],
  handback: [],
  turn_ended: ['reason'],
  closed: [],
  job_started: ['toolUseId', 'tool'],
  completion: null,
  news: null,
  follow_up_set: null,
  follow_up_cancelled: null,
  principal_updated: null,
  reply_stopped: null,
  approval_reminder: null,
  handoff_reminder: null,
  decision: null,
  resolution: null,
  withdrawal: null,
  late_finish: null,
  budget_raised: null,
  signal_ignored: null,
};

/** What a customer is told of a member of staff who joins or writes. It is never their id. */
export interface StaffShown {
  joined?: true;
  name?: string;
}

export type CustomerPending = Pick<InboxItem, 'kind' | 'toolUseId' | 'tool' | 'since' | 'queued'> &
  Partial<CustomerRequest>;

export async function eventForCustomer(
  event: ConversationEvent,
  nameOf: (staffId: string) => Promise<string | undefined>,
): Promise<object | undefined> {
  const fields = SHOWN[event.type];
  if (!fields) return undefined;
  const shown = pick(event, ['type', 'offset', 'at', ...fields]);
  if (event.type === 'approval_requested') return { ...shown, ...requestForCustomer(event) };
  if (event.type === 'staff_message') return { ...shown, name: await nameOf(event.by) };
  if (event.type === 'handoff' && event.by) return { ...shown, joined: true, name: await nameOf(event.by) };
  return shown;
}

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

function pick(source: object, fields: string[]): object {
  return Object.fromEntries(Object.entries(source).filter(([field]) => fields.includes(field)));
}
