import type { FastifyReply, FastifyRequest } from 'fastify';

/** Browsers drop a larger cookie without a word. */
export const MAX_COOKIE_LENGTH = 3_900;

/** Cookies that no script can read, and that go to the sign-in routes only. Values must need no escaping. */
export function cookieJar(publicUrl: URL) {
  const attributes = [`Path=${publicUrl.pathname}auth`, 'HttpOnly', 'SameSite=Lax'];
  if (publicUrl.protocol === 'https:') attributes.push('Secure');

  function set(reply: FastifyReply, name: string, value: string, seconds: number): void {
    reply.header('set-cookie', [`holdline_${name}=${value}`, `Max-Age=${seconds}`, ...attributes].join('; '));
  }

  function all({ headers }: FastifyRequest): Map<string, string> {
    const found = (headers.cookie ?? '').matchAll(/(?:^|;) *holdline_([\w-]+)=([^;]*)/g);
    return new Map(Array.from(found, ([, name = '', value = '']) => [name, value]));
  }

  return { all, set, remove: (reply: FastifyReply, name: string) => set(reply, name, '', 0) };
}
