/** What to do about a store that cannot be opened, by the error's code and message. The first that matches is given. */
const REMEDIES: [RegExp, string][] = [
  [
    /SELF_SIGNED_CERT|UNABLE_TO_VERIFY_LEAF_SIGNATURE|UNABLE_TO_GET_ISSUER_CERT/,
    "Download your provider's CA certificate, and add sslrootcert=PATH to the URL. To encrypt without checking who answers, use sslmode=no-verify.",
  ],
  [
    /ERR_TLS_CERT_ALTNAME_INVALID/,
    'Connect by a name that the certificate has. If the CA signs for this database alone, check only that, with uselibpqcompat=true&sslmode=verify-ca&sslrootcert=PATH.',
  ],
  [/CERT_HAS_EXPIRED|CERT_NOT_YET_VALID/, "Renew the server's certificate, or correct this machine's clock."],
  [
    /does not support SSL/,
    'Turn TLS on in the server. To connect without encryption, use sslmode=disable and no channel_binding.',
  ],
  [
    /pg_hba\.conf.*(no encryption|SSL off)|SSL (connection is )?required|connection is insecure/i,
    'If the server takes only TLS, use sslmode=verify-full.',
  ],
  [
    /pg_hba\.conf.*SSL (encryption|on)/,
    'If the server takes this user only without TLS, add sslmode=disable to the URL.',
  ],
  [
    /channel binding is required/,
    'It needs TLS, and a password that the server checks by scram-sha-256. Otherwise take channel_binding out, and use sslmode=verify-full.',
  ],
  [/client certificate|certificate required/i, 'Add sslcert=PATH and sslkey=PATH to the URL.'],
  [/^ENOENT .*, open /, 'sslrootcert, sslcert and sslkey name files, from the folder in which the process starts.'],
  [
    /unsupported startup parameter/,
    'The pooler refuses it. Take it out of the URL or PGOPTIONS, and set it with ALTER ROLE … SET.',
  ],
  [/statement pooling mode/, 'Holdline needs transactions, so set pool_mode to transaction or session.'],
  [/ERR_INVALID_URL|URI malformed/, 'Name one host, and percent-encode any of / ? # % in the password.'],
  [
    /bindings file|Could not find module root|__filename is not defined/,
    'If this program is bundled, mark better-sqlite3 as external. Otherwise run: npm rebuild better-sqlite3',
  ],
];

export function remedyFor({ code, message }: NodeJS.ErrnoException): string | undefined {
  return REMEDIES.find(([symptom]) => symptom.test(`${String(code)} ${message}`))?.[1];
}
