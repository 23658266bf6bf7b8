import { tenantOf } from '../contract/tenant';
import { InvalidInputError } from './errors';

/** The principal, with the `tenant` attribute that says whose conversation it is. */
export function principalIn<Principal extends Record<string, unknown>>(
  tenant: string | undefined,
  principal: Principal,
): Principal {
  if (tenant === undefined || tenantOf(principal) === tenant) return principal;
  if (tenantOf(principal) === null) return { ...principal, tenant };
  throw new InvalidInputError(
    `The conversation was not started: its principal's tenant is not ${JSON.stringify(tenant)}.`,
  );
}
