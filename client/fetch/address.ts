import { notSent } from './error';

export type Params = Partial<Record<'id' | 'toolUseId' | 'fileId', string>>;

/** Any other parameter narrows a list, which would hold everyone's if that were dropped for want of a value. */
const PAGING = ['after', 'before', 'limit', 'order'];

/** The address of a route such as `/cases/:id`. */
export function addressOf(base: string | URL, path: string, params: Params = {}, query: object = {}): string {
  const url = parseBase(base);
  const filled = path.replace(/:(\w+)/g, (_, name: keyof Params) => segment(name, params[name]));
  url.pathname = `${url.pathname.replace(/\/+$/, '')}/v1${filled}`;
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined && value !== null) url.searchParams.set(name, String(value));
    else if (!PAGING.includes(name))
      throw notSent(`the filter "${name}" is ${String(value)}. Give a value, or leave it out`);
  }
  return url.href;
}

/** Not done when the client is made, since a page's code may first run on a server, which has no `location`. */
function parseBase(base: string | URL): URL {
  const refusal = `url must be the server's address, such as "https://support.example.com", and is "${String(base)}"`;
  try {
    const url = new URL(base, (globalThis as { location?: { href: string } }).location?.href);
    if (base && /^https?:$/.test(url.protocol)) return url;
  } catch (cause) {
    throw notSent(refusal, cause);
  }
  throw notSent(refusal);
}

/** A URL takes "." and ".." as steps along its path however they are encoded, so they would name another route. */
function segment(name: string, value: unknown): string {
  if (typeof value === 'string' && !/^\.{0,2}$|\p{Cs}/u.test(value)) return encodeURIComponent(value);
  throw notSent(`${JSON.stringify(value)} cannot be ${name === 'id' ? "a conversation's id" : `a ${name}`}`);
}
