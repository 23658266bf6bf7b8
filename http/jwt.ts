import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import type { ApiOptions } from './api';

const MIN_SECRET_BYTES = 32;
const claimsSchema = z.object({ sub: z.string().regex(/^\P{Cc}{1,256}$/u), roles: z.array(z.string()).optional() });

export function bearerOf({ headers }: FastifyRequest): string | undefined {
  return /^Bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1];
}

/** Takes the caller from a bearer JWT, checked as the environment says. */
export async function jwtAuthentication(env: NodeJS.ProcessEnv): Promise<ApiOptions['authenticate']> {
  const { HOLDLINE_JWT_SECRET: secret, HOLDLINE_JWKS_URL: jwksUrl } = env;
  if (Boolean(secret) === Boolean(jwksUrl)) {
    throw new Error('Set either HOLDLINE_JWT_SECRET or HOLDLINE_JWKS_URL, so that the server can tell who is calling.');
  }
  if (secret && Buffer.byteLength(secret) < MIN_SECRET_BYTES) {
    throw new Error(
      `HOLDLINE_JWT_SECRET must be at least ${MIN_SECRET_BYTES} bytes. Make one with: openssl rand -hex 32`,
    );
  }
  if (jwksUrl && !URL.canParse(jwksUrl)) throw new Error('HOLDLINE_JWKS_URL must be a URL.');

  const { createRemoteJWKSet, jwtVerify } = await import('jose');
  const key = jwksUrl ? createRemoteJWKSet(new URL(jwksUrl)) : () => Buffer.from(secret ?? '');
  const checks = { issuer: env.HOLDLINE_JWT_ISSUER || undefined, audience: env.HOLDLINE_JWT_AUDIENCE || undefined };

  return async (request) => {
    const token = bearerOf(request);
    if (!token) return undefined;
    try {
      const { sub, roles } = claimsSchema.parse((await jwtVerify(token, key, checks)).payload);
      return { id: sub, roles };
    } catch (error) {
      request.log.warn({ reason: (error as Error).message }, 'A token was refused');
      return undefined;
    }
  };
}
