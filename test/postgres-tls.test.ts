import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sql } from 'kysely';
import { Client, Connection } from 'pg';
import { readPostgresUrl } from '../store/backends/postgres-url';
import { Store } from '../store/store';
import { freePort } from '../worker/dev-server';
import { query } from './support/databases';
import { startPostgres } from './support/postgres-servers.cjs';
import { useProcesses } from './support/processes';

const withPostgres = process.env.TEST_POSTGRES ? describe : describe.skip;
const shell = useProcesses();
afterEach(() => jest.restoreAllMocks());

test.each([
  ['postgres://u:p%40ss@/db?host=/cloudsql/shop:europe-west1:main', { host: '/cloudsql/shop:europe-west1:main' }],
  [
    'postgres://u:a b@host/db?options=-c search_path=x&sslmode=require',
    { password: 'a b', options: '-c search_path=x' },
  ],
  [
    'postgres://u:p%3F@[::1]:6543/db?options=endpoint%3Dep-1&sslmode=require',
    { host: '::1', options: 'endpoint=ep-1' },
  ],
  ['postgresql://u@host/db?application_name=shop&ssl=true#note', { application_name: 'shop', database: 'db' }],
])('%s keeps its meaning', (url, expected) => {
  expect(new Client(readPostgresUrl(url).config).connectionParameters).toMatchObject(expected);
});

withPostgres('a PostgreSQL that takes only TLS, with a private CA', () => {
  const folder = mkdtempSync(join(tmpdir(), 'holdline-tls-'));
  let server;

  function certify(name, subject, ...more) {
    const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-keyout', `${name}.key`];
    const args = ['req', '-x509', ...key, '-out', `${name}.crt`, '-subj', `/CN=${subject}`, ...more];
    execFileSync('openssl', args, { cwd: folder, stdio: 'ignore' });
  }

  beforeAll(async () => {
    const signed = ['-CA', 'ca.crt', '-CAkey', 'ca.key', '-addext', 'basicConstraints=CA:false'];
    certify('ca', 'Provider');
    certify('other', 'Another provider');
    certify('server', 'localhost', ...signed, '-addext', 'subjectAltName=DNS:localhost');
    certify('client', 'certified', ...signed);
    const copied = ['ca.crt', 'server.crt', 'server.key'].map((file) => [file, readFileSync(join(folder, file))]);
    const files = {
      ...Object.fromEntries(copied),
      'postgresql.auto.conf': "ssl = on\nssl_ca_file = 'ca.crt'",
      'pg_hba.conf': 'host all holdline all trust\nhostssl all shop all scram-sha-256\nhostssl all certified all cert',
    };
    server = startPostgres(await freePort(), { files });
    await query(server.url, "create user shop superuser password 'hunter2'; create user certified superuser");
  });
  afterAll(() => {
    server?.stop();
    rmSync(folder, { recursive: true });
  });

  /** The certificate names `localhost`, and not `127.0.0.1`. */
  const urlOf = (where) =>
    `postgres://${where.replace('?', `:${new URL(server.url).port}/postgres?`).replaceAll('=./', `=${folder}/`)}`;

  async function isEncrypted(url) {
    const store = await Store.open(url);
    const { rows } = await sql`select ssl from pg_stat_ssl where pid = pg_backend_pid()`.execute(store.db);
    await store.close();
    return rows[0].ssl;
  }

  test.each([
    'shop:hunter2@localhost?sslmode=require&sslrootcert=./ca.crt',
    'shop:hunter2@localhost?sslmode=verify-full&sslrootcert=./ca.crt',
    'shop:hunter2@localhost?sslrootcert=./ca.crt&ssl=false',
    'shop:hunter2@localhost?sslmode=require&sslrootcert=./ca.crt&pgbouncer=true&connection_limit=1&schema=public',
    'shop:hunter2@127.0.0.1?sslmode=no-verify',
    'shop:hunter2@127.0.0.1?ssl=no-verify',
    'shop:hunter2@127.0.0.1?uselibpqcompat=true&sslmode=require',
    'shop:hunter2@127.0.0.1?uselibpqcompat=true&sslmode=verify-ca&sslrootcert=./ca.crt',
    'certified@localhost?sslmode=verify-full&sslrootcert=./ca.crt&sslcert=./client.crt&sslkey=./client.key',
  ])('%s is encrypted', async (where) => {
    expect(await isEncrypted(urlOf(where))).toBe(true);
  });

  test.each(['', 'sslmode=disable', 'ssl=false', 'ssl=0', 'sslmode=disable&sslaccept=strict'])(
    '"%s" asks for no encryption',
    async (parameters) => expect(await isEncrypted(urlOf(`holdline@localhost?${parameters}`))).toBe(false),
  );

  const UNKNOWN_CA = /certificate.*\. Download your provider's CA certificate, and add sslrootcert=PATH/;
  test.each([
    ...['require', 'prefer', 'allow', 'verify-ca', 'verify-full', 'REQUIRED'].map((mode) => [
      `shop:hunter2@localhost?sslmode=${mode}`,
      UNKNOWN_CA,
    ]),
    ['shop:hunter2@localhost?ssl=true', UNKNOWN_CA],
    ['shop:hunter2@localhost?ssl=require', UNKNOWN_CA],
    ['shop:hunter2@localhost?sslaccept=strict', UNKNOWN_CA],
    ['shop:hunter2@localhost?sslmode=require&sslaccept=accept_invalid_certs', UNKNOWN_CA],
    ['shop:hunter2@localhost?sslmode=verify-full&sslrootcert=system', UNKNOWN_CA],
    ['shop:hunter2@localhost?sslmode=require&sslrootcert=./other.crt', UNKNOWN_CA],
    ['shop:hunter2@127.0.0.1?sslmode=verify-ca&sslrootcert=./ca.crt', /does not match.*uselibpqcompat=true/],
    ['shop:hunter2@localhost?', /no encryption\. .*add sslmode=verify-full/],
    ['shop:hunter2@localhost?sslrootcert=./none.crt', /none\.crt'\. sslrootcert, sslcert and sslkey name files/],
    ['certified@localhost?sslrootcert=./ca.crt', /client certificate\. Add sslcert=PATH and sslkey=PATH/],
    ['shop:hunter2#1@localhost?', /percent-encode/],
  ])('%s is refused with the remedy, and without the password', async (where, message) => {
    const error = await Store.open(urlOf(where)).catch((thrown) => thrown);

    expect(error.message).toMatch(message);
    expect(error.message).not.toContain('hunter2');
  });

  test.each(['require', 'prefer'])('sslmode=%s never falls back to plain text', async (mode) => {
    await expect(Store.open(`${process.env.TEST_POSTGRES}?sslmode=${mode}`)).rejects.toThrow(
      /does not support SSL.*use sslmode=disable/,
    );
  });

  test('channel_binding=require binds the password to the connection', async () => {
    const started = jest.spyOn(Connection.prototype, 'sendSASLInitialResponseMessage');

    await isEncrypted(urlOf('shop:hunter2@localhost?sslmode=require&channel_binding=require&sslrootcert=./ca.crt'));

    expect(new Set(started.mock.calls.map(([mechanism]) => mechanism))).toEqual(new Set(['SCRAM-SHA-256-PLUS']));
  });

  test.each(['sslmode=require&channel_binding=require', 'sslmode=verify-full&sslrootcert=system'])(
    'with a CA that Node trusts, %s opens without a warning',
    async (parameters) => {
      const env = {
        HOLDLINE_DATABASE_URL: urlOf(`shop:hunter2@localhost?${parameters}`),
        NODE_EXTRA_CA_CERTS: join(folder, 'ca.crt'),
      };

      expect(await shell.run(['approvals'], { env })).toEqual({ code: 0, stdout: 'Nothing is waiting.\n', stderr: '' });
    },
  );
});
