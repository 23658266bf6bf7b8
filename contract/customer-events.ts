import { requestForCustomer, type CustomerRequest } from './customer-request';
import type { ConversationEvent, EventOf, EventType } from './events';
import { pick } from './pick';

/** Every field that a customer is shown. A new kind of event does not compile until it is listed here. */
const SHOWN = {
  message: ['id', 'text', 'files'],
  text_delta: ['replyId', 'text'],
  reply: ['replyId', 'text', 'citations', 'last'],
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
  rated: ['score', 'comment'],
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
} satisfies { [Type in EventType]: (keyof EventOf<Type>)[] | null };

export const EVENT_TYPES = Object.keys(SHOWN) as EventType[];

/** What a customer is told of a member of staff who joins or writes. It is never their id. */
export interface StaffShown {
  joined?: true;
  name?: string;
}

interface Added {
  approval_requested: CustomerRequest;
  staff_message: StaffShown;
  handoff: StaffShown;
}

/** An event as its customer sees it. */
export type CustomerEvent = {
  [Type in EventType]: (typeof SHOWN)[Type] extends (infer Field)[]
    ? Pick<EventOf<Type>, 'type' | 'offset' | 'at' | (Field & keyof EventOf<Type>)> &
        (Type extends keyof Added ? Added[Type] : unknown)
    : never;
}[EventType];

/** Gives nothing for an event that is for staff alone. */
export async function eventForCustomer(
  event: ConversationEvent,
  nameOf: (staffId: string) => Promise<string | undefined>,
): Promise<CustomerEvent | undefined> {
  const fields = SHOWN[event.type];
  if (!fields) return undefined;
  return { ...pick(event, ['type', 'offset', 'at', ...fields]), ...(await added(event, nameOf)) } as CustomerEvent;
}

async function added(event: ConversationEvent, nameOf: (staffId: string) => Promise<string | undefined>) {
  if (event.type === 'approval_requested') return requestForCustomer(event);
  if (event.type === 'staff_message') return { name: await nameOf(event.by) };
  if (event.type === 'handoff' && event.by) return { joined: true, name: await nameOf(event.by) };
  return {};
}
