import { z } from 'zod';
import { UnknownConversationError, type Client, type Conversation, type ConversationStatus } from '../../client';
import * as schemas from '../../client/input-schemas';
import { tenantOf } from '../../contract/tenant';
import { HttpError } from '../errors';

/** Who makes a request. It becomes the principal of the conversations that they start. */
export interface Caller {
  id: string;
  /** `staff` opens the desk, and `backend` the routes for your own systems. Further roles open the gates that ask for them. */
  roles?: string[];
  /** As text or a number: the business that they belong to. They reach only its conversations. */
  tenant?: unknown;
  /** As text: what colleagues and customers see of a member of staff. */
  name?: unknown;
  [attribute: string]: unknown;
}

/** A caller who has been checked. */
export interface SignedIn {
  id: string;
  roles: string[];
  /** Null if they have none, and undefined on a server that keeps no tenants apart. */
  tenant: string | null | undefined;
  /** Keeps a call of the client to that tenant. */
  tenantFilter: { tenant?: string | null };
  name?: string;
  /** Tells them from another tenant's caller with the same id. */
  key: string;
  /** All that `authenticate` gave. */
  principal: Caller;
}

export interface Access {
  chat: Conversation;
  status: ConversationStatus;
  /** In their own conversation, staff are customers. */
  as: 'customer' | 'staff';
}

const callerSchema = z.object({ id: schemas.principalId, roles: z.array(z.string()).optional() });

/** Checks what `authenticate` gave, which may come straight from a token's claims. */
export function signedIn(principal: Caller | undefined, { tenants = true }: { tenants?: boolean } = {}): SignedIn {
  if (!principal?.id) throw new HttpError(401, 'Sign in first: the token is missing, wrong or out of date.');
  if (!callerSchema.safeParse(principal).success) {
    throw new HttpError(401, "The caller's id must be 1 to 256 printable characters, and their roles a list of names.");
  }
  if (tenants && !schemas.tenantAttribute.safeParse(principal.tenant).success) {
    throw new HttpError(401, "The caller's tenant must be 1 to 256 printable characters, or a number.");
  }
  const tenant = tenants ? tenantOf(principal) : undefined;
  const { id, roles = [] } = principal;
  const name = schemas.staffName.safeParse(principal.name).data;
  const tenantFilter = tenant === undefined ? {} : { tenant };
  return { id, roles, tenant, tenantFilter, name, key: JSON.stringify([tenant, id]), principal };
}

export const isStaff = ({ roles = [] }: Pick<Caller, 'roles'>) => roles.includes('staff');

/** To anyone but its customer and staff, a conversation does not exist. */
export async function access(client: Client, caller: SignedIn, id: string, only?: Access['as']): Promise<Access> {
  const as = (await customerOf(client, caller, id)) === caller.id ? 'customer' : 'staff';
  if (as === 'staff' && !isStaff(caller)) throw new UnknownConversationError(id);
  if (only && as !== only) {
    throw new HttpError(
      403,
      only === 'staff'
        ? 'Only staff may do this, and not in their own conversation.'
        : 'Only the customer may do this.',
    );
  }
  const chat = client.conversation(id);
  return { chat, status: await chat.status(), as };
}

/** The role `backend` may tell any conversation of its tenant but its own what has happened. It may read none. */
export async function backendAccess(client: Client, caller: SignedIn, id: string): Promise<Pick<Access, 'chat'>> {
  const refusal = new HttpError(403, 'Only the role "backend" may do this, and not in its own conversation.');
  if (!caller.roles.includes('backend')) throw refusal;
  if ((await customerOf(client, caller, id)) === caller.id) throw refusal;
  return { chat: client.conversation(id) };
}

/** Nor does it exist outside its tenant. */
async function customerOf(client: Client, { tenantFilter }: SignedIn, id: string): Promise<string> {
  const [found] = await client.conversations({ id, ...tenantFilter });
  if (!found) throw new UnknownConversationError(id);
  return found.principalId;
}
