import { once } from 'node:events';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { identityFrom } from '../../../server/auth/claims';
import { jwtAuthentication } from '../../../server/auth/jwt';
import { oidcSettings } from '../../../server/auth/oidc/settings';
import { staffMember } from '../../../server/auth/oidc/staff-member';
import { freePort } from '../../../worker/ports';
import { useProcesses } from '../../support/processes';
import { jwt, SECRET } from '../../support/tokens';

const shell = useProcesses();
const JWKS = { HOLDLINE_JWKS_URL: 'http://127.0.0.1/keys' };
const OKTA = 'https://shop.okta.com';
const TID = '0a1b2c3d-0000-4000-8000-000000000001';
const ENTRA = `https://login.microsoftonline.com/${TID}/v2.0`;

async function serve(env, ...flags) {
  const running = await shell.start(['serve', '--port', '0', ...flags], /Serving at \S+\n/, {
    ...env,
    TEMPORAL_ADDRESS: `127.0.0.1:${await freePort()}`,
  });
  const [, url] = /Serving at (\S+)/.exec(running.output);
  const ask = (token, path = '/v1/me') => fetch(url + path, { headers: { authorization: `Bearer ${token}` } });
  return { ...running, url, ask, statusWith: async (token, path) => (await ask(token, path)).status };
}

test('serve does not start without a way to tell who calls', async () => {
  await expect(serve({})).rejects.toThrow(/Set either HOLDLINE_JWT_SECRET or HOLDLINE_JWKS_URL/);
});

test.each([
  [{ HOLDLINE_JWT_SECRET: 'short' }, /at least 32 bytes/],
  [{ ...JWKS, HOLDLINE_JWT_ISSUER: 'shop', HOLDLINE_JWT_AUDIENCE: '' }, /needs HOLDLINE_JWT_ISSUER and .*AUDIENCE/],
  [{ ...JWKS, HOLDLINE_JWT_ISSUER: ' ', HOLDLINE_JWT_AUDIENCE: 'desk' }, /needs HOLDLINE_JWT_ISSUER and .*AUDIENCE/],
])('the settings %j are refused', async (env, message) => {
  await expect(jwtAuthentication(env)).rejects.toThrow(message);
});

test('a token needs the secret, an id, the issuer, the audience, a tenant and time left', async () => {
  shell.env = {
    HOLDLINE_JWT_SECRET: SECRET,
    HOLDLINE_JWT_ISSUER: 'shop',
    HOLDLINE_JWT_AUDIENCE: 'holdline',
    HOLDLINE_JWT_ID_CLAIM: 'account',
    HOLDLINE_JWT_TENANT_CLAIM: 'org.id',
  };
  const [{ statusWith, ask, output }, made, refused] = await Promise.all([
    serve({}, '--agent', 'suport'),
    shell.run(['token', 'sam', '--role', 'staff,manager', '--name', 'Sam', '--tenant', 'north', '--expires-in', '5m']),
    shell.run(['token', 'sam']),
  ]);
  expect(output).toMatch(/suport.*No worker has this agent/);
  const sam = { id: 'sam', roles: ['staff', 'manager'], name: 'Sam', tenant: 'north' };
  expect(await (await ask(made.stdout.trim())).json()).toMatchObject(sam);
  expect(refused).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('needs --tenant') });

  const good = { sub: 'ada', account: 42, iss: 'shop', aud: 'holdline', org: { id: 7 }, name: ['odd'] };
  const unsigned = `${Buffer.from('{"alg":"none"}').toString('base64url')}.${jwt(good).split('.')[1]}.`;
  const changes = [
    ...[1, undefined, Date.now()].map((exp) => ({ exp })),
    { account: undefined },
    { iss: 'other' },
    { aud: 'other' },
    { roles: 'not staff' },
  ];

  for (const token of [
    'ada',
    unsigned,
    jwt(good, `${SECRET}!`),
    ...[undefined, null, '', ' ', ['a'], {}, true].map((id) => jwt({ ...good, org: { id } })),
    ...changes.map((change) => jwt({ ...good, ...change })),
  ]) {
    expect(await statusWith(token)).toBe(401);
  }
  expect(await (await ask(jwt(good))).json()).toMatchObject({ id: '42', tenant: '7' });
  expect([await statusWith('', '/health'), await statusWith('', '/ready')]).toEqual([200, 503]);
});

test('holdline token follows the claim and the map of roles', async () => {
  const env = {
    HOLDLINE_JWT_SECRET: SECRET,
    HOLDLINE_JWT_ROLES_CLAIM: 'realm_access.roles',
    HOLDLINE_JWT_ROLE_MAP: 'leads=staff,leads=manager,support=staff',
  };
  const { stdout } = await shell.run(['token', 'sam', '--role', 'staff'], { env });
  const authenticate = await jwtAuthentication(env);

  const caller = await authenticate({ headers: { authorization: `Bearer ${stdout.trim()}` } });

  expect(caller).toEqual({ id: 'sam', roles: ['staff'] });
});

test('at SIGTERM a request in flight is answered, and no open connection holds the server up', async () => {
  const { url, end } = await serve({ HOLDLINE_JWT_SECRET: SECRET });
  const [unused, busy] = [0, 1].map(() => connect(Number(new URL(url).port), '127.0.0.1'));
  const body = '{"agent":"nobody"}';
  const headers = [
    `authorization: Bearer ${jwt({ sub: 'ada' })}`,
    'content-type: application/json',
    'expect: 100-continue',
  ];
  busy.write(
    ['POST /v1/conversations HTTP/1.1', 'host: a', ...headers, `content-length: ${body.length}`, '\r\n'].join('\r\n'),
  );
  await once(busy, 'readable');

  const exited = end('SIGTERM');
  await once(unused, 'close');
  busy.write(body);

  expect(await text(busy)).toMatch(/400 Bad Request.*nobody/s);
  expect(await exited).toEqual([0, null]);
}, 20_000);

describe('the settings for OpenID Connect', () => {
  const good = {
    HOLDLINE_JWT_SECRET: SECRET,
    HOLDLINE_OIDC_ISSUER: 'https://login.shop.example',
    HOLDLINE_OIDC_CLIENT_ID: 'desk',
    HOLDLINE_PUBLIC_URL: 'https://help.shop.example',
    HOLDLINE_SESSION_SECRET: `${SECRET}, and another`,
  };

  test.each([
    ['HOLDLINE_OIDC_ISSUER', '', /Set it to your provider/],
    ['HOLDLINE_OIDC_ISSUER', 'http://login.shop.example', /https/],
    ['HOLDLINE_PUBLIC_URL', 'help.shop.example', /https/],
    ['HOLDLINE_SESSION_SECRET', '', /openssl rand/],
    ['HOLDLINE_SESSION_SECRET', SECRET, /must differ/],
    ['HOLDLINE_SESSION_LIFETIME', '8', /with its unit/],
    ['HOLDLINE_OIDC_ROLE_MAP', 'leads=manager', /some role "staff"/],
    ['HOLDLINE_OIDC_TENANT_CLAIM', 'org', /Set HOLDLINE_JWT_TENANT_CLAIM/],
    ['HOLDLINE_OIDC_ISSUER', 'https://login.microsoftonline.com/common/v2.0', /any organisation/],
    ['HOLDLINE_OIDC_ISSUER', 'https://login.microsoftonline.com/Organizations/v2.0', /any organisation/],
  ])('refuse %s=%s', (name, value, remedy) => {
    expect(() => oidcSettings({ ...good, [name]: value })).toThrow(remedy);
  });

  test("keep staff apart from customers, unless both are one issuer's, and never make them a backend", () => {
    const member = (env) => staffMember({ sub: '7', roles: ['staff', 'backend'] }, oidcSettings({ ...good, ...env }));

    expect(member({})).toEqual({ id: 'oidc:7', roles: ['staff'] });
    expect(member({ HOLDLINE_JWT_ISSUER: good.HOLDLINE_OIDC_ISSUER }).id).toBe('7');
    expect(() => member({ HOLDLINE_JWT_TENANT_CLAIM: 'org' })).toThrow(/no single tenant/);
  });

  /** The id of someone who signs in with `idToken`, where JWTs are like `token`. */
  function idAtDesk(idToken, token, env = {}) {
    const issuers = { HOLDLINE_OIDC_ISSUER: idToken.iss, HOLDLINE_JWT_ISSUER: token.iss };
    return staffMember({ ...idToken, roles: ['staff'] }, oidcSettings({ ...good, ...issuers, ...env })).id;
  }
  const own = good.HOLDLINE_OIDC_ISSUER;
  const oktaToken = { sub: 'sam@shop.example', uid: '00u1', cid: '0oa1', ver: 1, jti: 'AT.1' };

  test.each([
    ['00u1', { iss: OKTA, sub: '00u1' }, { ...oktaToken, iss: `${OKTA}/oauth2/default` }],
    ['00u1', { iss: OKTA, sub: '00u1' }, { iss: OKTA, sub: '00u1' }],
    ['00u1', { iss: own, sub: '00u1' }, { ...oktaToken, iss: `${own}/oauth2/aus12345678901234567` }],
    ['00u1', { iss: own, sub: '00u1' }, { ...oktaToken, iss: own }],
    ['o1', { iss: ENTRA, sub: 'a', oid: 'o1' }, { iss: ENTRA, sub: 'b', oid: 'o1' }],
    ['o1', { iss: ENTRA, sub: 'a', oid: 'o1' }, { iss: `https://sts.windows.net/${TID}/`, sub: 'b', oid: 'o1' }],
    ['7', { iss: own, sub: '7' }, { iss: `${own}/`, sub: '7', uid: 'other', oid: 'other', tid: TID }],
  ])('give the id %s both to %j and to %j', (id, idToken, token) => {
    expect([idAtDesk(idToken, token), identityFrom(token).id]).toEqual([id, id]);
  });

  test('take the id from the claim that is named, and from no other when it is missing', () => {
    const sam = { iss: own, sub: '7', email: 'sam@shop.example' };
    const byEmail = { HOLDLINE_JWT_ID_CLAIM: 'email' };

    expect(idAtDesk(sam, sam, byEmail)).toBe(sam.email);
    expect(idAtDesk(sam, sam, { ...byEmail, HOLDLINE_OIDC_ID_CLAIM: 'sub' })).toBe('7');
    expect(() => idAtDesk(sam, sam, { HOLDLINE_OIDC_ID_CLAIM: 'email' })).toThrow(/set HOLDLINE_JWT_ID_CLAIM/);
    expect(() => idAtDesk({ ...sam, email: undefined }, sam, byEmail)).toThrow(/"email" holds no id/);
    expect(() => idAtDesk({ ...sam, email_verified: false }, sam, byEmail)).toThrow(/not verified/);
    expect(() => idAtDesk({ iss: ENTRA, sub: 'a' }, sam)).toThrow(/"oid" holds no id/);
    expect(() => identityFrom({ ...oktaToken, iss: OKTA, uid: undefined })).toThrow(/"uid" holds no id/);
    for (const iss of [ENTRA, OKTA]) {
      expect(() => idAtDesk({ iss, sub: 'a' }, { iss }, { HOLDLINE_JWT_ID_CLAIM: 'sub' })).toThrow(/another "sub"/);
    }
    expect(identityFrom({ iss: OKTA, sub: '0oa1', cid: '0oa1' })).toEqual({ id: '0oa1' });
    expect(idAtDesk({ iss: ENTRA, oid: 'o1' }, { iss: ENTRA.replace('0a1b', 'ffff') })).toBe('oidc:o1');
  });
});
