import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { openSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { startPostgres } from '../test/support/postgres.mjs';
import { CLI } from '../test/support/processes';
import { SECRET } from '../test/support/tokens';
import { freePort, startDevServer } from '../worker/dev-server';

/** Longer than the heartbeat, the tool's timeout, a workflow task and an idle transaction may take. */
const FROZEN_MS = 12_000;

/** PostgreSQL, Temporal, two workers and two HTTP servers, and the ways to hurt them. Logs go to `folder`. */
export async function startCluster(folder, settings) {
  const postgres = startPostgres(await freePort(), { durable: true });
  const children = new Set();
  process.once('exit', () => {
    for (const child of children) child.kill('SIGKILL');
    postgres.stop();
  });
  const grpc = await freePort();
  let temporal = await startDevServer(folder, { grpc });
  const env = {
    TEMPORAL_ADDRESS: temporal.address,
    HOLDLINE_DATABASE_URL: postgres.url,
    HOLDLINE_JWT_SECRET: SECRET,
    ...settings,
  };
  const log = openSync(join(folder, 'holdline.log'), 'a');

  /** Starts it again whenever it ends, as a supervisor would. */
  function supervise(...args) {
    const service = { child: undefined, ready: undefined };
    const start = () => {
      const child = (service.child = spawn(process.execPath, [CLI, ...args], { env, stdio: ['ignore', 'pipe', log] }));
      children.add(child);
      child.once('exit', () => children.delete(child) && start());
      service.ready = once(child.stdout, 'data');
    };
    start();
    return service;
  }

  const ports = [await freePort(), await freePort()];
  const workers = [1, 2].map(() => supervise('worker', join(__dirname, 'agent.ts')));
  const servers = ports.map((port) => supervise('serve', '--port', `${port}`));
  await Promise.all([...workers, ...servers].map(({ ready }) => ready));

  return {
    urls: ports.map((port) => `http://127.0.0.1:${port}/v1`),
    databaseUrl: postgres.url,
    killWorker: (pid) => workers.find(({ child }) => child.pid === pid)?.child.kill('SIGKILL'),
    faults: {
      'kill -9 a worker': (which) => workers[which].child.kill('SIGKILL'),
      'kill -9 an HTTP server': (which) => servers[which].child.kill('SIGKILL'),
      async 'freeze a worker'(which) {
        const { child } = workers[which];
        child.kill('SIGSTOP');
        await setTimeout(FROZEN_MS);
        child.kill('SIGCONT');
      },
      async 'restart Temporal'() {
        await temporal.stop();
        temporal = await startDevServer(folder, { grpc });
      },
      async 'restart PostgreSQL'() {
        postgres.crash();
        await setTimeout(2_000);
        postgres.start();
      },
    },
  };
}
