import { once } from 'node:events';
import { createServer } from 'node:net';
import { freePort } from '../../../worker/ports';

test('a free port is not given out again before its server listens on it', async () => {
  const ports = [];
  while (ports.length < 400) ports.push(await freePort());

  expect(new Set(ports).size).toBe(400);
  const server = createServer().listen(ports[0], '127.0.0.1');
  onTestFinished(() => server.close());
  await once(server, 'listening');
});
