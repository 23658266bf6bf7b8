import type { Me } from '../../../client/fetch';

const MIN_DELAY_MS = 1_000;
const MAX_DELAY_MS = 86_400_000;

/** Unchecked, and so only a hint. The server says whose a token is. */
function claimsOf(token: string): { exp?: unknown } {
  try {
    const payload = (token.split('.')[1] ?? '').replaceAll('-', '+').replaceAll('_', '/');
    return { ...(JSON.parse(atob(payload)) as object) };
  } catch {
    return {};
  }
}

/** The page does not know which claims the server reads, so it compares each that held the person's id or tenant. */
export function namesSamePerson(token: string, { token: last, me }: { token: string; me: Me }): boolean {
  const agree = (before: unknown, now: unknown): boolean =>
    before && typeof before === 'object'
      ? Object.entries(before).every(([name, value]) => agree(value, (now as Record<string, unknown> | null)?.[name]))
      : before === now || ![me.id, me.tenant].includes(String(before));
  return agree(claimsOf(last), claimsOf(token));
}

/** How long until the token should be renewed. With a wrong clock there may be no answer, and a 401 has to tell. */
export function renewalDelay(token: string): number | undefined {
  const delay = (Number(claimsOf(token).exp) * 1_000 - Date.now()) * 0.75;
  return delay >= MIN_DELAY_MS ? Math.min(delay, MAX_DELAY_MS) : undefined;
}
