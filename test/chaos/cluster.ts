import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { openSync, readFileSync } from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { poll, waitAtMost } from '../../contract/retry';
import { startDevServer } from '../../worker/dev-server';
import { freePort } from '../../worker/ports';
import { install } from '../released/support/install';
import { SECRET } from '../support/tokens';
import { startDatabase } from './database';

/** Longer than the heartbeat, the tool's timeout, a workflow task and an idle transaction may take. */
const FROZEN_MS = 12_000;
/** The manual's 25 seconds, a write's timeout, and room for a busy machine. */
const GRACE_MS = 45_000;

export type Cluster = Awaited<ReturnType<typeof startCluster>>;

/**
 * PostgreSQL, Temporal, two workers, two HTTP servers and a Slack app, and the ways to hurt them. Logs go to `folder`.
 * All five are of the `release` build until the upgrade.
 */
export async function startCluster(folder: string, builds: { release: string; next: string }, settings, note) {
  const children = new Set();
  process.once('exit', () => children.forEach((child) => child.kill('SIGKILL')));
  const postgres = await startDatabase();
  const grpc = await freePort();
  let temporal = await startDevServer(folder, { grpc });
  const env = {
    TEMPORAL_ADDRESS: temporal.address,
    HOLDLINE_DATABASE_URL: postgres.url,
    HOLDLINE_JWT_SECRET: SECRET,
    HOLDLINE_JWT_TENANT_CLAIM: 'tenant',
    HOLDLINE_REDACT: 'cards',
    // These are started again and again.
    NODE_COMPILE_CACHE: join(folder, 'compiled'),
    ...settings,
  };
  const logFile = join(folder, 'holdline.log');
  const log = openSync(logFile, 'a');

  const files = ['agent.ts', 'newer-agents.ts', 'concierge.ts', 'pay.ts', 'slack-app.cjs'].map((name) =>
    join(__dirname, name),
  );
  const [release, next] = [builds.release, builds.next].map((build) => install(build, folder, files));
  const releasePids = new Set<number>();
  const lingering: number[] = [];

  let project = release;
  let upgrading: Promise<unknown>;

  /** Starts it again whenever it ends, as a supervisor would. */
  function supervise(argsOf: () => string[]) {
    const service = { child: undefined, exited: undefined, isReady: false };
    void (async () => {
      for (; ; await upgrading) {
        const child = spawn(process.execPath, argsOf(), { cwd: project.folder, env, stdio: ['ignore', 'pipe', log] });
        children.add(child);
        if (project === release) releasePids.add(child.pid);
        child.stdout.once('data', () => children.has(child) && (service.isReady = true));
        Object.assign(service, { child, exited: once(child, 'exit') });
        await service.exited;
        children.delete(child);
        const hadStarted = service.isReady;
        service.isReady = false;
        if (child.killed) continue;
        note(hadStarted ? 'processes that ended by themselves' : 'starts that failed');
        await setTimeout(1_000);
      }
    })();
    return service;
  }

  const [slackPort, ...ports] = [await freePort(), await freePort(), await freePort()];
  const workers = ports.map(() =>
    supervise(() => [project.cli, 'worker', project === release ? 'agent.ts' : 'newer-agents.ts']),
  );
  const servers = ports.map((port) => supervise(() => [project.cli, 'serve', '--port', `${port}`]));
  const slackApp = supervise(() => ['slack-app.cjs', `${slackPort}`]);
  const services = [...workers, ...servers, slackApp];
  await untilReady(services);

  async function terminate({ child, exited }) {
    child.kill('SIGTERM');
    if (await waitAtMost(GRACE_MS, exited)) return;
    if (!releasePids.has(child.pid)) lingering.push(child.pid);
    child.kill('SIGKILL');
    await exited;
  }

  return {
    urls: ports.map((port) => `http://127.0.0.1:${port}/v1`),
    slackAppUrl: `http://127.0.0.1:${slackPort}`,
    temporalAddress: temporal.address,
    postgres,
    /** The processes of this build that outlived a SIGTERM. */
    lingering,
    readLog: () => readFileSync(logFile),
    async runCli(...args: string[]) {
      const options = { cwd: project.folder, env, maxBuffer: Infinity };
      return (await promisify(execFile)(process.execPath, [project.cli, ...args], options)).stdout;
    },
    async copyData() {
      await postgres.dumpTo(join(folder, 'store.dump'));
      for (const end of ['db', 'db-wal']) await copyFile(join(folder, `temporal.${end}`), join(folder, `copy.${end}`));
    },
    isOfRelease: (pid: number) => releasePids.has(pid),
    /** Stops all of the release's processes, and then starts the next build's. */
    async upgrade() {
      project = next;
      await (upgrading = Promise.all(services.map(terminate)));
      await untilReady(services);
    },
    killWorker: (pid) => workers.find(({ child }) => child.pid === pid)?.child.kill('SIGKILL'),
    terminateWorker: (which: number) => terminate(workers[which]),
    /** The release meets these too. */
    faults: {
      'kill -9 a worker': (which) => workers[which].child.kill('SIGKILL'),
      'kill -9 an HTTP server and the Slack app'(which) {
        for (const { child } of [servers[which], slackApp]) child.kill('SIGKILL');
      },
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
        await postgres.crash();
        await setTimeout(2_000);
        await postgres.start();
      },
    },
    newerFaults: {
      'SIGTERM a worker': (which) => untilReady([workers[which]]).then(() => terminate(workers[which])),
      'fail over to a standby': postgres.failOver,
    },
  };
}

async function untilReady(services: { isReady: boolean }[]) {
  const pacing = { delayMs: 50, deadline: Date.now() + 180_000 };
  if (!(await poll(() => services.every(({ isReady }) => isReady), pacing)))
    throw new Error('A worker or server did not start. holdline.log says why.');
}
