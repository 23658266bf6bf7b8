import { isFramed } from '../storage';
import { loadedConfig } from './config';
import { signIn, signOut } from './session';

/** The embed script says in the frame's address that it is there, and whether the site signs people out on request. */
export const embedding = isFramed ? new URLSearchParams(location.search).get('embed') : null;

/** A frame that the site made by hand may never be answered. */
const WAIT_MS = embedding ? 10_000 : 2_000;

let onAnswer: (() => void) | undefined;

/** Only the sites of `--origin` can frame the page, and these messages hold no secret. */
export function tellSite(holdline: 'token-wanted' | 'signed-out'): void {
  if (isFramed) window.parent.postMessage({ holdline }, '*');
}

export function askSite(): Promise<void> {
  return new Promise((resolve) => {
    onAnswer = resolve;
    setTimeout(resolve, WAIT_MS);
    tellSite('token-wanted');
  });
}

/** A site that gives an empty token has nobody signed in. */
export async function takeFromSite(token: string | null): Promise<void> {
  if (token) await signIn(token, { isKept: true, renew: isFramed ? askSite : undefined });
  else signOut();
}

/** Must run before the page's `load`, when sites post. A message waits until the allowed origins are known. */
export function listenToSite(): void {
  addEventListener('message', ({ origin, data }: MessageEvent<{ holdlineToken?: unknown } | null>) => {
    const token = data?.holdlineToken;
    if (typeof token !== 'string' && token !== null) return;
    void loadedConfig.then(async ({ origins }) => {
      if (!origins.includes(origin)) return;
      await takeFromSite(token);
      onAnswer?.();
    });
  });
}
