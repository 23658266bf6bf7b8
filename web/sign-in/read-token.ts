const MIN_DELAY_MS = 1_000;
const MAX_DELAY_MS = 86_400_000;

/** Unchecked, and so only a hint. The server says whose a token is. */
function claimsOf(token: string): { sub?: unknown; exp?: unknown } {
  try {
    const payload = (token.split('.')[1] ?? '').replaceAll('-', '+').replaceAll('_', '/');
    return { ...(JSON.parse(atob(payload)) as object) };
  } catch {
    return {};
  }
}

export const subjectOf = (token: string) => claimsOf(token).sub;

/** How long until the token should be renewed. With a wrong clock there may be no answer, and a 401 has to tell. */
export function renewalDelay(token: string): number | undefined {
  const delay = (Number(claimsOf(token).exp) * 1_000 - Date.now()) * 0.75;
  return delay >= MIN_DELAY_MS ? Math.min(delay, MAX_DELAY_MS) : undefined;
}
