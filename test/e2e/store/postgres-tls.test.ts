import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sql } from 'kysely';
import { Client, Connection } from 'pg';
import { openPostgres } from '../../../store/backends/postgres';
import { readPostgresUrl } from '../../../store/backends/postgres-url';
import { Store } from '../../../store/store';
import { freePort } from '../../../worker/ports';
import { newDatabase, query } from '../../support/databases';
import { startPostgres } from '../../support/postgres.mjs';
import { eventually } from '../../support/harness';
import { useProcesses } from '../../support/processes';

const withPostgres = process.env.TEST_POSTGRES ? describe : describe.skip;
const shell = useProcesses();
afterEach(() => {
  vi.restoreAllMocks();
  delete process.env.PGSSLMODE;
  delete process.env.PGCHANNELBINDING;
});

test.each([
  [
    'postgres://u:p%40ss@/db?host=/cloudsql/shop:europe-west1:main',
    { host: '/cloudsql/shop:europe-west1:main', ssl: false },
  ],
  ['postgres://u@%2Frun%2Fpostgresql/db', { host: '/run/postgresql', ssl: false }],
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

test.each([
  ['offers TLS and fails the handshake', 'S'],
  ['answers with an error', 'E'],
])('a server that %s is not tried in plain text', async (_what, answer) => {
  let received = '';
  const server = createServer((socket) => {
    socket.on('error', () => undefined).once('data', () => socket.write(answer));
    socket.on('data', (data) => (received += data).length > 8 && socket.end('no TLS here'));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  await expect(Store.open(`postgres://shop@127.0.0.1:${server.address().port}/db`)).rejects.toThrow(/ssl|tls/i);

  server.close();
  expect(received).not.toContain('shop');
});

withPostgres('a PostgreSQL that offers TLS, with a private CA', () => {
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
      'pg_hba.conf': [
        'host all holdline all trust',
        'hostssl all shop all scram-sha-256',
        'hostssl all certified all cert',
        'host all either all scram-sha-256',
        'host all clear all password',
        'host all hashed all md5',
        'hostnossl all plain all trust',
      ].join('\n'),
    };
    server = startPostgres(await freePort(), { files });
    await query(server.url, "create user shop superuser password 'hunter2'; create user certified superuser");
    await query(server.url, "create user either superuser password 'hunter2'; create user plain superuser");
    await query(server.url, "set password_encryption = md5; create user hashed password 'hunter2'");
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
    'holdline@127.0.0.1?',
    'shop:hunter2@localhost?pgbouncer=true&ssl=&sslmode=',
    'shop:hunter2@127.0.0.1?channel_binding=require',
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

  test.each(['sslmode=disable', 'ssl=false', 'ssl=0', 'sslmode=disable&sslaccept=strict'])(
    '"%s" asks for no encryption',
    async (parameters) => expect(await isEncrypted(urlOf(`holdline@localhost?${parameters}`))).toBe(false),
  );

  test('migrations and LISTEN are encrypted too', async () => {
    await query(server.url, 'create database fresh');
    // This role has no way in but TLS.
    const store = await Store.open(urlOf('shop:hunter2@localhost?').replace('/postgres?', '/fresh?'));
    const backend = openPostgres(urlOf('holdline@localhost?'));
    backend.watch(
      () => undefined,
      () => [],
    );
    const listeners = () =>
      query(
        server.url,
        "select ssl from pg_stat_ssl join pg_stat_activity using (pid) where query = 'listen holdline'",
      );

    await eventually(async () => (await listeners()).length > 0);

    expect(await listeners()).toEqual([{ ssl: true }]);
    await Promise.all([store.close(), backend.close()]);
  });

  test.each([
    ['disable', '', false],
    ['disable', 'sslmode=no-verify', true],
    ['allow', '', true],
    ['no-verify', '', true],
    ['require', 'sslmode=disable', false],
    ['require', 'ssl=false', false],
  ])('with PGSSLMODE=%s and "%s", encryption is %s', async (mode, parameters, expected) => {
    process.env.PGSSLMODE = mode;

    expect(await isEncrypted(urlOf(`holdline@localhost?${parameters}`))).toBe(expected);
  });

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
    ['shop:hunter2@localhost?sslmode=disable', /no encryption\. .*use sslmode=verify-full/],
    ['plain@localhost?', /SSL encryption\. .*add sslmode=disable/],
    ['shop:hunter2@localhost?sslrootcert=./none.crt', /none\.crt'\. sslrootcert, sslcert and sslkey name files/],
    ['certified@localhost?sslrootcert=./ca.crt', /client certificate\. Add sslcert=PATH and sslkey=PATH/],
    ['shop:hunter2#1@localhost?', /percent-encode/],
  ])('%s is refused with the remedy, and without the password', async (where, message) => {
    const error = await Store.open(urlOf(where)).catch((thrown) => thrown);

    expect(error.message).toMatch(message);
    expect(error.message).not.toContain('hunter2');
  });

  test('a server without TLS is used in plain text', async () => {
    expect(await isEncrypted(await newDatabase(undefined, 'postgres'))).toBe(false);
  });

  test.each([
    ['sslmode=require', {}],
    ['sslmode=prefer', {}],
    ['sslmode=no-verify', {}],
    ['channel_binding=require', {}],
    ['', { PGSSLMODE: 'require' }],
    ['', { PGSSLMODE: 'REQUIRED' }],
    ['', { PGCHANNELBINDING: 'require' }],
  ])('with "%s" and %j, it is refused', async (parameters, variables) => {
    Object.assign(process.env, variables);

    await expect(Store.open(`${process.env.TEST_POSTGRES}?${parameters}`)).rejects.toThrow(
      /does not support SSL.*use sslmode=disable/,
    );
  });

  test.each([
    'holdline@localhost?sslmode=no-verify',
    'clear:hunter2@localhost?sslmode=no-verify',
    'hashed:hunter2@localhost?sslmode=no-verify',
    'either:hunter2@localhost?sslmode=disable',
    'certified@localhost?sslrootcert=./ca.crt&sslcert=./client.crt&sslkey=./client.key',
  ])('%s cannot bind, so channel_binding=require refuses it and sends no password', async (where) => {
    const sends = ['password', 'sendSASLInitialResponseMessage'].map((name) => vi.spyOn(Connection.prototype, name));

    await expect(Store.open(urlOf(`${where}&channel_binding=require`))).rejects.toThrow(
      /channel binding is required.*scram-sha-256/,
    );

    expect(sends.flatMap(({ mock }) => mock.calls)).toEqual([]);
  });

  test('channel_binding=require binds the password to the connection', async () => {
    const started = vi.spyOn(Connection.prototype, 'sendSASLInitialResponseMessage');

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
