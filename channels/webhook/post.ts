import { unescape } from 'node:querystring';

/** Throws unless the answer is 2xx. Errors name only the host: any other part of a URL may be a credential. */
export async function post(url: URL, headers: Record<string, string>, body: string, timeout: number): Promise<void> {
  const { origin, pathname, search, host, username, password } = url;
  const login = Buffer.from(unescape(`${username}:${password}`)).toString('base64');
  const signal = AbortSignal.timeout(timeout);
  const response = await fetch(origin + pathname + search, {
    method: 'POST',
    headers: { ...headers, ...((username || password) && { authorization: `Basic ${login}` }) },
    body,
    redirect: 'manual',
    signal,
  }).catch((error: unknown) => {
    const { code = 'no connection' } = Object((error as Error).cause) as { code?: string };
    const what = signal.aborted ? `did not answer within ${timeout} ms` : `could not be reached (${code})`;
    throw new Error(`The webhook at ${host} ${what}.`);
  });
  await response.body?.cancel().catch(() => undefined);

  if (response.ok) return;
  const advice = response.status < 400 ? ' Redirects are not followed, so give the final URL.' : '';
  throw new Error(`The webhook at ${host} answered ${response.status}.${advice}`);
}
