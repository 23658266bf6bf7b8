import { InvalidInputError } from './errors';

/** The tenant that a principal's or a caller's attribute names. Anything but text or a number names none. */
export function tenantOf({ tenant }: Record<string, unknown>): string | undefined {
  return typeof tenant === 'number' || (typeof tenant === 'string' && tenant !== '') ? String(tenant) : undefined;
}

/** The principal, with the `tenant` attribute from which tools learn whose conversation it is. */
export function principalIn<Principal extends Record<string, unknown>>(
  tenant: string | undefined,
  principal: Principal,
): Principal {
  if (tenant === undefined || tenantOf(principal) === tenant) return principal;
  if ((principal.tenant ?? undefined) === undefined) return { ...principal, tenant };
  throw new InvalidInputError(
    `The conversation was not started: its principal's tenant is not ${JSON.stringify(tenant)}.`,
  );
}
