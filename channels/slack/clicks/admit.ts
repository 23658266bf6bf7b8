import { z } from 'zod';
import type { Client } from '../../../client';
import * as schemas from '../../../client/input-schemas';
import { parseInput } from '../../../client/parse-input';
import { tenantOf } from '../../../contract/tenant';

/** Who has clicked, as Slack vouches for them. */
export interface SlackUser {
  /** Their member id, such as `U024BE7LH`. */
  id: string;
  /** Their own workspace, which in a shared channel may not be yours. */
  teamId?: string;
}

export interface SlackPerson {
  /** The id that they have at the desk, so that one person cannot count as two approvers. */
  id: string;
  /** `staff`, and any role that a step asks for. */
  roles: string[];
  /** The business that they belong to. They decide only in its conversations. */
  tenant?: string | number;
  /** What colleagues and customers see. */
  name?: string;
}

export interface Admission {
  client: Client;
  /** Says who a Slack user is. Anyone for whom it gives nothing is refused. */
  identify: (user: SlackUser) => SlackPerson | null | undefined | Promise<SlackPerson | null | undefined>;
  /** With `false`, tenants are not kept apart, as for the HTTP API. */
  tenants?: boolean;
}

const personSchema = z.object({
  id: schemas.principalId,
  roles: z.array(z.string()),
  tenant: z.union([schemas.tenant, z.number()]).nullish(),
  name: schemas.staffName.optional().catch(undefined),
});

/** Holds a Slack user to the rules of the desk: staff, of the conversation's tenant, and not its customer. */
export async function admit(
  { client, identify, tenants = true }: Admission,
  user: SlackUser,
  conversationId: string,
): Promise<{ by: string; roles: string[] } | { refusal: string }> {
  const given = await identify(user);
  if (!given) return { refusal: `Your Slack account (${user.id}) is not linked to a member of staff.` };
  const person = parseInput(personSchema, given, `What "identify" gave for Slack user ${user.id} is no person: `);
  const { id, roles, name } = person;
  if (!roles.includes('staff')) return { refusal: 'Only staff may decide, and you do not have the role "staff".' };

  const tenantFilter = tenants ? { tenant: tenantOf(person) } : {};
  const [found] = await client.conversations({ id: conversationId, ...tenantFilter });
  if (!found) return { refusal: "That conversation has been erased, or is another tenant's." };
  if (found.principalId === id) return { refusal: 'Nobody decides as staff in their own conversation.' };
  if (name) await client.desk({ staffId: id, ...tenantFilter }).setName(name);
  return { by: id, roles };
}
