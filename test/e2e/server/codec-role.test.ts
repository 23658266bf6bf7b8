import { randomBytes } from 'node:crypto';
import { useProcesses } from '../../support/processes';
import { jwt, SECRET } from '../../support/tokens';

const shell = useProcesses();
const env = { HOLDLINE_JWT_SECRET: SECRET, HOLDLINE_PAYLOAD_KEYS: `one:${randomBytes(32).toString('base64')}` };
const PLAIN = { payloads: [{ metadata: { encoding: btoa('json/plain') }, data: btoa('"Hello"') }] };

test.each([
  ['codec', []],
  ['operator', ['--codec-role', 'operator']],
])('only the role %s encodes and decodes with %j, and it does not make its holder staff', async (role, flags) => {
  const { output } = await shell.start(['serve', '--port', '0', ...flags], /Serving at \S+\n/, env);
  async function ask(roles, path, body = undefined) {
    const response = await fetch(/Serving at (\S+)/.exec(output)[1] + path, {
      headers: { authorization: `Bearer ${jwt({ sub: 'sam', roles })}`, 'content-type': 'application/json' },
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
    });
    return { status: response.status, body: await response.json() };
  }

  const { body: encrypted } = await ask([role], '/codec/encode', PLAIN);

  expect(encrypted).not.toEqual(PLAIN);
  expect(await ask(['staff', role], '/codec/decode', encrypted)).toEqual({ status: 200, body: PLAIN });
  const refusal = {
    status: 403,
    body: { error: `This needs the token of someone with the role "${role}".`, code: 'not_allowed' },
  };
  for (const roles of [['staff', 'manager', 'backend'], [role.toUpperCase()], [], undefined]) {
    expect(await ask(roles, '/codec/encode', PLAIN)).toEqual(refusal);
    expect(await ask(roles, '/codec/decode', encrypted)).toEqual(refusal);
  }
  expect(await ask([role], '/v1/approvals')).toMatchObject({ status: 403 });
});

test('an empty --codec-role is refused', async () => {
  expect(await shell.run(['serve', '--port', '0', '--codec-role', ''], { env })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Name a role'),
  });
});
