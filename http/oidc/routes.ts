import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import type { Caller } from '../access';
import { HttpError } from '../errors';
import { cookieJar, MAX_COOKIE_LENGTH } from './cookies';
import { reasonOf, type Attempt, type Provider } from './provider';
import { createSeal, type Seal } from './seals';
import type { OidcSettings } from './settings';
import { SignInError, staffMember, type Problem } from './staff-member';

const ATTEMPT_SECONDS = 1_800;
/** Each tab has an attempt of its own. Many more would outgrow a request's headers. */
const MAX_ATTEMPTS = 4;
const TOKEN_SECONDS = 300;
const YEAR_SECONDS = 31_536_000;

/** Only a query and a fragment, so that nobody can be sent on to another site. */
const signInQuery = z.object({
  to: z
    .string()
    .regex(/^[?#][!-~]{0,1000}$/)
    .catch(''),
});

interface Options {
  settings: OidcSettings;
  provider: Provider;
  tokens: Seal<Caller>;
}

/** The session is a cookie, which buys short-lived bearer tokens. The API takes no cookie, so no site can ride one. */
export async function signInRoutes(app: FastifyInstance, { settings, provider, tokens }: Options): Promise<void> {
  const { publicUrl, sessionSeconds } = settings;
  const cookies = cookieJar(publicUrl);
  const attempts = await createSeal<Attempt & { to: string }>(settings, 'attempt');
  const sessions = await createSeal<{ caller: Caller; endsAt: number }>(settings, 'session');

  app.addHook('onRequest', async ({ method, headers }, reply) => {
    reply.header('cache-control', 'no-store');
    const isOwnPage = headers.origin === publicUrl.origin || headers['sec-fetch-site'] === 'same-origin';
    if (method === 'POST' && !isOwnPage) throw new HttpError(403, `Only the page at ${publicUrl.href} may ask this.`);
  });

  app.get('/sign-in', async (request, reply) => {
    const held = cookies.all(request);
    const earlier = [...held.keys()].filter((name) => name.startsWith('attempt_'));
    for (const name of earlier.slice(0, 1 - MAX_ATTEMPTS)) cookies.remove(reply, name);

    const { url, attempt } = await provider.begin(held.has('signed_out'));
    const sealed = await attempts.close({ ...attempt, ...signInQuery.parse(request.query) }, ATTEMPT_SECONDS);
    cookies.set(reply, `attempt_${attempt.state}`, sealed, ATTEMPT_SECONDS);
    return reply.redirect(url.href);
  });

  app.get('/callback', async (request, reply) => {
    const { search, searchParams } = new URL(request.url, publicUrl);
    const attempt = await attempts.open(cookies.all(request).get(`attempt_${searchParams.get('state') ?? ''}`));
    const page = new URL(attempt?.to ?? '', publicUrl);
    if (attempt) cookies.remove(reply, `attempt_${attempt.state}`);
    const problem = attempt ? await signIn(request, reply, search, attempt) : 'expired';
    if (problem) page.searchParams.set('sign-in', problem);
    return reply.redirect(page.href);
  });

  app.post('/token', async (request) => {
    const session = await sessions.open(cookies.all(request).get('session'));
    if (!session) return { token: null };
    const secondsLeft = Math.ceil((session.endsAt - Date.now()) / 1_000);
    return { token: await tokens.close(session.caller, Math.min(TOKEN_SECONDS, secondsLeft)) };
  });

  app.post('/sign-out', (request, reply) => {
    endSession(reply);
    return { next: provider.signOutUrl(cookies.all(request).get('id_token')).href };
  });

  async function signIn(request: FastifyRequest, reply: FastifyReply, search: string, attempt: Attempt) {
    try {
      const { claims, idToken } = await provider.finish(search, attempt);
      await startSession(reply, staffMember(claims, settings), idToken);
      return undefined;
    } catch (error) {
      request.log.warn({ reason: reasonOf(error) }, 'A sign-in failed');
      endSession(reply);
      return problemOf(error);
    }
  }

  async function startSession(reply: FastifyReply, caller: Caller, idToken: string | undefined): Promise<void> {
    const sealed = await sessions.close({ caller, endsAt: Date.now() + sessionSeconds * 1_000 }, sessionSeconds);
    if (sealed.length > MAX_COOKIE_LENGTH) {
      const remedy = 'Name those that matter in HOLDLINE_OIDC_ROLE_MAP.';
      throw new SignInError('too_many_roles', `${caller.id} has more roles than a cookie holds. ${remedy}`);
    }
    cookies.set(reply, 'session', sealed, sessionSeconds);
    cookies.remove(reply, 'signed_out');
    // Some providers end their own session only when they are shown this.
    if (idToken && idToken.length <= MAX_COOKIE_LENGTH) cookies.set(reply, 'id_token', idToken, sessionSeconds);
    else cookies.remove(reply, 'id_token');
  }

  /** The provider may still know the browser, so the next sign-in has it ask who is there. */
  function endSession(reply: FastifyReply): void {
    cookies.remove(reply, 'session');
    cookies.remove(reply, 'id_token');
    cookies.set(reply, 'signed_out', '1', YEAR_SECONDS);
  }
}

function problemOf(error: unknown): Problem {
  if (error instanceof SignInError) return error.problem;
  return (error as { error?: unknown }).error === 'access_denied' ? 'denied' : 'failed';
}
