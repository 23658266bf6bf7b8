import { spawn, type StdioOptions } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { install, type Project } from './install';
import { remoteClient } from './remote-client';
import { startShopClaude } from './shop-claude';

const SHOP = join(__dirname, '../shop');
const SHOP_FILES = readdirSync(SHOP).map((file) => join(SHOP, file));

export type Deployment = Awaited<ReturnType<typeof startDeployment>>;

interface Settings {
  address: string;
  databaseUrl: string;
  taskQueue: string;
  /** Further environment variables, for every process. */
  env?: Record<string, string>;
}

/** One shop with one store and one task queue, whose workers and clients are processes of a release or of this build. */
export async function startDeployment(settings: Settings) {
  const folder = mkdtempSync(join(tmpdir(), 'holdline-shop-'));
  const claude = await startShopClaude();
  const environment = {
    PATH: process.env.PATH,
    TEMPORAL_ADDRESS: settings.address,
    HOLDLINE_DATABASE_URL: settings.databaseUrl,
    HOLDLINE_TASK_QUEUE: settings.taskQueue,
    ANTHROPIC_BASE_URL: claude.url,
    ANTHROPIC_API_KEY: 'dummy',
    SHOP_FOLDER: folder,
    ...settings.env,
  };
  const processes: { stop: (signal: NodeJS.Signals) => Promise<unknown> }[] = [];

  function launch(project: Project, args: string[], stdio: StdioOptions, env = {}) {
    const options = { cwd: project.folder, env: { ...environment, ...env }, stdio };
    // JSON would not carry the bytes of a file to the client.
    const child = spawn(process.execPath, args, { ...options, serialization: 'advanced' });
    const closed = once(child, 'close');
    let log = '';
    child.stderr.on('data', (data) => (log += data));
    const ended = closed.then(() => Promise.reject(new Error(`${args.join(' ')} ended. ${log}`)));
    ended.catch(() => undefined);
    function stop(signal: NodeJS.Signals = 'SIGTERM') {
      child.kill(signal);
      return closed;
    }
    processes.push({ stop });
    return { child, ended, stop };
  }

  /** Starts `holdline`, and waits until it prints that it is ready. */
  async function startCommand(build: string, args: string[], env: Record<string, string>) {
    const project = install(build, folder, SHOP_FILES);
    const { child, ended, stop } = launch(project, [project.cli, ...args], 'pipe', env);
    const [output] = await Promise.race([once(child.stdout, 'data'), ended]);
    return { pid: child.pid, firstLine: String(output), stop };
  }

  const stopProcesses = () => Promise.all(processes.splice(0).map(({ stop }) => stop('SIGKILL')));

  const recorded = (file: string) =>
    readFileSync(join(folder, file), { encoding: 'utf8', flag: 'a+' })
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line));

  return {
    claude,
    databaseUrl: settings.databaseUrl,
    payments: (order: string) => recorded('payments').filter((payment) => payment.order === order),
    notifications: () => recorded('notifications'),
    crm: () => recorded('crm'),

    /** `trouble` is described in the shop's agent. */
    startWorker(build: string, trouble: Record<string, 'hangs' | 'throws'> = {}, flags: string[] = []) {
      return startCommand(build, ['worker', 'agent.ts', ...flags], { SHOP_TROUBLE: JSON.stringify(trouble) });
    },

    /** Starts an HTTP server, and gives its URL. */
    async serve(build: string, env: Record<string, string>) {
      const { firstLine } = await startCommand(build, ['serve', '--port', '0'], env);
      return /http\S+/.exec(firstLine)[0];
    },

    connect(build: string) {
      const project = install(build, folder, SHOP_FILES);
      const { child, ended } = launch(project, ['client.mjs'], ['ignore', 'ignore', 'pipe', 'ipc']);
      return remoteClient(child, ended);
    },

    stopProcesses,

    async stop() {
      await stopProcesses();
      await claude.close();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
