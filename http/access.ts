import { z } from 'zod';
import { UnknownConversationError, type Client, type Conversation, type ConversationStatus } from '../client';
import { principalId } from '../client/input-schemas';
import { HttpError } from './errors';

/** Who makes a request. It becomes the principal of the conversations that they start. */
export interface Caller {
  id: string;
  /** `staff` opens the desk, and `backend` the routes for your own systems. Further roles open the gates that ask for them. */
  roles?: string[];
  /** The business that they belong to. They reach only its conversations. */
  tenant?: string;
  /** What colleagues and customers see of a member of staff. */
  name?: string;
  [attribute: string]: unknown;
}

export interface Access {
  chat: Conversation;
  status: ConversationStatus;
  /** In their own conversation, staff are customers. */
  as: 'customer' | 'staff';
}

const callerSchema = z.object({ id: principalId, roles: z.array(z.string()).optional() });

/** Checks what `authenticate` gave, which may come straight from a token's claims. */
export function signedIn(caller: Caller | undefined): Caller {
  if (!caller?.id) throw new HttpError(401, 'Sign in first: the token is missing, wrong or out of date.');
  if (callerSchema.safeParse(caller).success) return caller;
  throw new HttpError(401, "The caller's id must be 1 to 256 printable characters, and their roles a list of names.");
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

/** The role `backend` may tell any conversation but its own what has happened. It may read none. */
export async function backendAccess(client: Client, caller: Caller, id: string): Promise<Pick<Access, 'chat'>> {
  const refusal = new HttpError(403, 'Only the role "backend" may do this, and not in its own conversation.');
  if (!caller.roles?.includes('backend')) throw refusal;
  const chat = client.conversation(id);
  if ((await chat.status()).principalId === caller.id) throw refusal;
  return { chat };
}
