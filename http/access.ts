import { UnknownConversationError, type Client, type Conversation, type ConversationStatus } from '../client';
import { HttpError } from './errors';

/** Who makes a request. It becomes the principal of the conversations that they start. */
export interface Caller {
  id: string;
  /** `staff` opens the desk, and further roles open the gates that ask for them. */
  roles?: string[];
  [attribute: string]: unknown;
}

export interface Access {
  chat: Conversation;
  status: ConversationStatus;
  /** In their own conversation, staff are customers. */
  as: 'customer' | 'staff';
}

export const isStaff = ({ roles = [] }: Caller) => roles.includes('staff');

/** To anyone but its customer and staff, a conversation does not exist. */
export async function access(client: Client, caller: Caller, id: string, only?: Access['as']): Promise<Access> {
  const chat = client.conversation(id);
  const status = await chat.status();
  const as = status.principalId === caller.id ? 'customer' : 'staff';
  if (as === 'staff' && !isStaff(caller)) throw new UnknownConversationError(id);
  if (only && as !== only) {
    throw new HttpError(
      403,
      only === 'staff'
        ? 'Only staff may do this, and not in their own conversation.'
        : 'Only the customer may do this.',
    );
  }
  return { chat, status, as };
}
