import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import type { Agent } from '../agent';
import { doAll } from '../client/do-all';
import {
  DEFAULT_TASK_QUEUE,
  DEV_DATABASE_URL,
  DEV_FOLDER,
  DEV_SERVER_FILE,
  readDevServer,
  type DevServerRecord,
  type Settings,
} from '../client/settings';
import { startDevServer, stopOrphan, type DevServer } from './dev-server';
import { startWorker } from './start-worker';

interface DevStack {
  server: DevServer;
  settings: Settings;
  /** Rejects if the server or the worker ends by itself. */
  failed: Promise<never>;
  stop: () => Promise<void>;
}

/** Temporal, the store and a worker, all kept in one folder. It never uses the servers that the environment names. */
export async function startDevStack(agents: Agent[], ports: { grpc: number; ui: number }): Promise<DevStack> {
  mkdirSync(DEV_FOLDER, { recursive: true });
  writeFileSync(join(DEV_FOLDER, '.gitignore'), '*\n');
  const lock = lockFolder();
  const orphan = readDevServer();
  if (orphan) await stopOrphan(DEV_FOLDER, orphan.pid);

  const server = await startDevServer(DEV_FOLDER, ports);
  const { address, pid } = server;
  writeFileSync(DEV_SERVER_FILE, JSON.stringify({ address, pid } satisfies DevServerRecord));
  const stopServer = () => doAll([server.stop, () => rmSync(DEV_SERVER_FILE, { force: true }), () => lock.close()]);

  const settings = { temporal: { address }, databaseUrl: DEV_DATABASE_URL, taskQueue: DEFAULT_TASK_QUEUE };
  const worker = await startWorker({ agents, ...settings }).catch(async (error: unknown) => {
    await stopServer();
    throw error;
  });
  const failed = Promise.race([server.exited, worker.done]).then(() => {
    throw new Error(`Temporal or the worker stopped by itself. The logs in ${DEV_FOLDER} say why.`);
  });
  failed.catch(() => undefined);
  return { server, settings, failed, stop: () => worker.stop().finally(stopServer) };
}

/** The operating system drops SQLite's lock however this process ends, so it is never left stale. */
function lockFolder(): Database.Database {
  const lock = new Database(join(DEV_FOLDER, 'dev.lock'), { timeout: 1_000 });
  try {
    return lock.exec('begin exclusive');
  } catch (cause) {
    throw new Error(
      '"holdline dev" is already running in this folder. Use "holdline chat" beside it, or stop it first.',
      { cause },
    );
  }
}
