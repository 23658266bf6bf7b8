import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';

export const newSecret = () => `whsec_${randomBytes(32).toString('base64')}`;

/** Gives each test a webhook's endpoint on loopback. It answers with `status`, or never if that is null. */
export function useEndpoint() {
  const endpoint = { host: '', url: '', status: 200, requests: [], close };
  const server = createServer(async (request, response) => {
    const { url, headers } = request;
    const body = await text(request);
    endpoint.requests.push({ url, headers, body, verify: (secret) => new Webhook(secret).verify(body, headers) });
    if (endpoint.status) response.writeHead(endpoint.status, { location: '/elsewhere' }).end();
  });
  function close() {
    server.close().closeAllConnections();
  }

  beforeEach(async () => {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const host = `127.0.0.1:${server.address().port}`;
    Object.assign(endpoint, { host, url: `http://${host}/hooks`, status: 200, requests: [] });
  });
  afterEach(close);
  return endpoint;
}
