import { fork } from 'node:child_process';
import { once } from 'node:events';
import { createServer, request as forward } from 'node:http';
import { join } from 'node:path';

/** The servers that stand around the console in production, on loopback, each for the length of a test. */
export function useSites() {
  const stops = [];
  afterEach(() => stops.splice(0).forEach((stop) => stop()));

  async function listen(handle) {
    const server = createServer(handle).listen(0, '127.0.0.1');
    stops.push(() => server.close().closeAllConnections());
    await once(server, 'listening');
    return server.address().port;
  }

  /** Serves whatever `html` holds. As `localhost`, it is another site than a console at 127.0.0.1. */
  async function shop() {
    const site = { html: '', url: '' };
    const port = await listen((_request, response) => response.setHeader('content-type', 'text/html').end(site.html));
    return Object.assign(site, { url: `http://localhost:${port}` });
  }

  /** Sends each request under `/help` to the next of its `targets`. */
  async function loadBalancer() {
    const balancer = { targets: [], url: '' };
    let turn = 0;
    const port = await listen((request, response) => {
      const { method, url, headers } = request;
      if (!url.startsWith('/help/')) return response.writeHead(404).end();
      const target = balancer.targets[turn++ % balancer.targets.length];
      const options = { method, headers: { ...headers, host: new URL(target).host } };
      const forwarded = forward(target + url.slice('/help'.length), options, (answer) =>
        answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
      );
      request.pipe(forwarded).on('error', () => response.destroy());
    });
    return Object.assign(balancer, { url: `http://127.0.0.1:${port}/help/` });
  }

  /** Gives the provider's issuer. */
  async function oidcProvider(client, accounts) {
    const child = fork(join(__dirname, 'oidc-provider.mjs'), [JSON.stringify({ client, accounts })], {
      stdio: 'ignore',
    });
    stops.push(() => child.kill());
    const [issuer] = await once(child, 'message');
    return issuer;
  }

  return { shop, loadBalancer, oidcProvider };
}
