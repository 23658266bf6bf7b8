import { z } from 'zod';
import { principalId } from '../client/input-schemas';

export type Claims = Record<string, unknown>;

const MAX_NAME_LENGTH = 100;
const tenantSchema = z.union([principalId.regex(/\S/), z.int().transform(String)]);

/** The claim of that very name, which may be a URL, or else the one at that path, as in `realm_access.roles`. */
export function claimAt(claims: Claims, name: string): unknown {
  if (Object.hasOwn(claims, name)) return claims[name];
  const inside = (value: unknown, key: string) =>
    value && typeof value === 'object' && Object.hasOwn(value, key) ? (value as Claims)[key] : undefined;
  return name.split('.').reduce(inside, claims);
}

export function tenantFrom(claim: unknown): string | undefined {
  return tenantSchema.safeParse(claim).data;
}

/** A name is only shown, so an odd one is tidied or left out, and shuts nobody out. */
export function nameFrom(claim: unknown): string | undefined {
  if (typeof claim !== 'string') return undefined;
  const oneLine = claim.replace(/[\p{Cc}\s\u202a-\u202e\u2066-\u2069]+/gu, ' ').trim();
  return oneLine.slice(0, MAX_NAME_LENGTH).toWellFormed() || undefined;
}
