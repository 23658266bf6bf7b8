import type { ClientConfig } from 'pg';

const IDLE_TIMEOUT = 'idle_in_transaction_session_timeout';
const DEFAULT_IDLE_MS = 5_000;

type Query = Record<string, string | undefined>;

/** Turns a URL, as a host gives it out, into the settings of `pg`. */
export function readPostgresUrl(url: string): { config: ClientConfig; idleTransactionMs: number } {
  // Not by `URL`, which refuses a socket's URL for having no host. The pairs that stay are passed on as written.
  const [, address = '', query = ''] = /^([^?#]*)\??([^#]*)/.exec(url) ?? [];
  const given = Object.fromEntries(new URLSearchParams(query)) as Query;
  const replaced: Query = { ...tlsChanges(given), [IDLE_TIMEOUT]: undefined };
  const pairs = [
    ...query.split('&').filter((pair) => pair && !Object.hasOwn(replaced, pair.replace(/=.*/, ''))),
    ...Object.entries(replaced).flatMap(([name, value]) => (value ? [`${name}=${value}`] : [])),
  ];
  const idleTransactionMs = Number.parseInt(given[IDLE_TIMEOUT] ?? '', 10);

  return {
    config: {
      connectionString: pairs.length > 0 ? `${address}?${pairs.join('&')}` : address,
      enableChannelBinding: given.channel_binding === 'require',
      application_name: 'holdline',
      keepAlive: true,
      keepAliveInitialDelayMillis: 5_000,
      query_timeout: 60_000,
      connectionTimeoutMillis: 10_000,
    },
    idleTransactionMs: idleTransactionMs >= 0 ? idleTransactionMs : DEFAULT_IDLE_MS,
  };
}

/**
 * TLS checks the certificate and its name, unless the URL says in `pg`'s own words that it need not. Saying so as
 * `verify-full` stops `pg`'s warning, and holds when its next version reads `require` as "check nothing".
 */
function tlsChanges(given: Query): Query {
  const { sslmode, ssl, sslaccept, sslrootcert, sslcert, sslkey, uselibpqcompat } = given;
  // `pg` would look for a file of that name. libpq allows it with no weaker mode either.
  if (sslrootcert === 'system') return { sslrootcert: undefined, sslmode: 'verify-full' };
  if (sslmode) {
    const isExplicit = uselibpqcompat === 'true' || ['disable', 'no-verify'].includes(sslmode);
    return isExplicit ? {} : { sslmode: 'verify-full' };
  }
  // A certificate's file turns TLS on, whatever `ssl` says.
  if (sslrootcert || sslcert || sslkey) return {};
  // Other drivers' words, which `pg` ignores or crashes on.
  if (ssl === 'false' || ssl === 'disable') return { ssl: '0' };
  const wantsTls = ssl ? !['0', 'no-verify'].includes(ssl) : sslaccept === 'strict';
  return wantsTls ? { sslmode: 'verify-full' } : {};
}
