import type { FastifyPluginAsync } from 'fastify';
import type { Caller } from './access';
import type { ApiOptions } from './api';
import { HttpError } from './errors';
import { bearerOf, jwtAuthentication } from './jwt';
import { discoverProvider } from './oidc/provider';
import { signInRoutes } from './oidc/routes';
import { createSeal } from './oidc/seals';
import { oidcSettings, takesJwts } from './oidc/settings';

export interface Authentication {
  authenticate: ApiOptions['authenticate'];
  /** Where staff sign in by OpenID Connect, and the routes for it. */
  staffSignIn?: { url: string; routes: FastifyPluginAsync };
}

/** Tells callers by their JWTs, by their sign-in at an OpenID provider, or both, as the environment says. */
export async function authenticationFrom(env: NodeJS.ProcessEnv): Promise<Authentication> {
  const settings = oidcSettings(env);
  if (!settings) return { authenticate: await jwtAuthentication(env) };

  const { idPrefix, publicUrl } = settings;
  const byJwt = takesJwts(env) ? await jwtAuthentication(env) : undefined;
  const provider = await discoverProvider(settings);
  const tokens = await createSeal<Caller>(settings, 'token');
  return {
    async authenticate(request) {
      const token = bearerOf(request);
      if (isEncrypted(token)) return tokens.open(token);
      const caller = await byJwt?.(request);
      if (!idPrefix || !caller?.id.startsWith(idPrefix)) return caller;
      throw new HttpError(401, `A token's subject must not start with "${idPrefix}", which marks signed-in staff.`);
    },
    staffSignIn: {
      url: new URL('auth/sign-in', publicUrl).href,
      routes: (app) => signInRoutes(app, { settings, provider, tokens }),
    },
  };
}

/** A session's token is encrypted and has five parts. A signed JWT has three. */
const isEncrypted = (token: string | undefined) => token?.split('.').length === 5;
