import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { freePort } from '../worker/dev-server';
import { useProcesses } from './support/processes';
import { jwt, SECRET } from './support/tokens';

const shell = useProcesses();

async function serve(env) {
  const { output } = await shell.start(['serve', '--port', '0'], /Serving at \S+\n/, {
    ...env,
    TEMPORAL_ADDRESS: `127.0.0.1:${await freePort()}`,
  });
  const [, url] = /Serving at (\S+)/.exec(output);
  return async (token, path = '/v1/me') =>
    (await fetch(url + path, { headers: { authorization: `Bearer ${token}` } })).status;
}

test.each([
  [{}, /Set either HOLDLINE_JWT_SECRET or HOLDLINE_JWKS_URL/],
  [{ HOLDLINE_JWT_SECRET: 'short' }, /at least 32 bytes/],
])('serve refuses to start with %j', async (env, message) => {
  expect(await shell.run(['serve'], { env })).toMatchObject({ code: 1, stderr: expect.stringMatching(message) });
});

test('a token needs the secret, a subject, the issuer, the audience and time left', async () => {
  const statusWith = await serve({
    HOLDLINE_JWT_SECRET: SECRET,
    HOLDLINE_JWT_ISSUER: 'shop',
    HOLDLINE_JWT_AUDIENCE: 'holdline',
  });
  const good = { sub: 'ada', iss: 'shop', aud: 'holdline' };
  const unsigned = `${Buffer.from('{"alg":"none"}').toString('base64url')}.${jwt(good).split('.')[1]}.`;
  const changes = [{ sub: undefined }, { iss: 'other' }, { aud: 'other' }, { exp: 1 }, { roles: 'not staff' }];

  expect(await statusWith(jwt(good))).toBe(200);
  for (const token of [
    'ada',
    unsigned,
    jwt(good, `${SECRET}!`),
    ...changes.map((change) => jwt({ ...good, ...change })),
  ]) {
    expect(await statusWith(token)).toBe(401);
  }
  expect([await statusWith('', '/health'), await statusWith('', '/ready')]).toEqual([200, 503]);
});

test('a token is checked against a JWKS', async () => {
  const [{ publicKey, privateKey }, other] = [generateKeyPairSync('ed25519'), generateKeyPairSync('ed25519')];
  const keys = createServer((_request, response) =>
    response.end(JSON.stringify({ keys: [publicKey.export({ format: 'jwk' })] })),
  );
  await once(keys.listen(0, '127.0.0.1').unref(), 'listening');
  const statusWith = await serve({ HOLDLINE_JWKS_URL: `http://127.0.0.1:${keys.address().port}` });

  const statuses = await Promise.all(
    [privateKey, other.privateKey, SECRET].map((key) => statusWith(jwt({ sub: 'ada' }, key))),
  );

  expect(statuses).toEqual([200, 401, 401]);
  keys.close();
});
