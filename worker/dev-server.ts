import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdirSync, openSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { Connection } from '@temporalio/client';
import { freePort } from './ports';
import { run, temporalCli } from './programs';
import { ATTRIBUTE_FLAGS } from './search-attributes';

export interface DevServer {
  address: string;
  uiUrl: string;
  /** The `temporal` CLI that runs it. */
  executable: string;
  pid: number;
  /** Settles when the process has ended, for any reason. */
  exited: Promise<unknown>;
  stop: () => Promise<void>;
}

const HOST = '127.0.0.1';
const START_TIMEOUT_MS = 60_000;
export const DYNAMIC_CONFIG = [
  'system.enableActivityEagerExecution=true',
  // At the default of 20, each of a turn's steps can wait 50 ms for the next look at the queue.
  'history.transferProcessorMaxPollRPS=1000',
  // Otherwise an erased run that has only just closed can linger for minutes.
  'history.transferProcessorEnsureCloseBeforeDelete=false',
];
const databaseIn = (folder: string) => resolve(folder, 'temporal.db');

/** Starts Temporal's development server on loopback, with its data and log in `folder`. A busy port is swapped for a free one. */
export async function startDevServer(
  folder: string,
  ports: { grpc?: number; ui?: number } = {},
  triesLeft = 3,
): Promise<DevServer> {
  const executable = await temporalCli();
  const [port, uiPort] = [await freePort(ports.grpc), await freePort(ports.ui)];
  mkdirSync(folder, { recursive: true });
  const logFile = join(folder, 'temporal.log');
  const log = openSync(logFile, 'w');
  const child = spawn(
    executable,
    [
      ...['server', 'start-dev', '--ip', HOST, '--port', `${port}`, '--ui-port', `${uiPort}`],
      ...['--db-filename', databaseIn(folder), '--sqlite-pragma', 'journal_mode=wal'],
      ...ATTRIBUTE_FLAGS.flatMap((attribute) => ['--search-attribute', attribute]),
      ...DYNAMIC_CONFIG.flatMap((setting) => ['--dynamic-config-value', setting]),
    ],
    // In a process group of its own, so that Ctrl-C does not end it before the worker has drained.
    { detached: true, stdio: ['ignore', log, log] },
  );
  closeSync(log);
  await once(child, 'spawn');
  const exited = once(child, 'exit');
  // Its data is in SQLite, which takes a kill, and a polite stop waits many seconds for long polls.
  const kill = () => child.kill('SIGKILL');
  process.once('exit', kill);
  const stop = async () => {
    process.off('exit', kill);
    kill();
    await exited;
  };

  const address = `${HOST}:${port}`;
  const deadline = Date.now() + START_TIMEOUT_MS;
  while (!(await answers(address))) {
    if (child.exitCode !== null || Date.now() > deadline) {
      await stop();
      // Another process may have asked for the same port, and the server chooses some ports of its own.
      const lostPort = readFileSync(logFile, 'utf8').includes('address already in use');
      if (lostPort && triesLeft > 0) return startDevServer(folder, ports, triesLeft - 1);
      throw new Error(`Temporal's development server did not start. ${logFile} says why.`);
    }
    await setTimeout(50);
  }
  return { address, uiUrl: `http://${HOST}:${uiPort}`, executable, pid: child.pid as number, exited, stop };
}

/** Ends a server that outlived a killed `holdline dev`, if `pid` still is that server. */
export async function stopOrphan(folder: string, pid: number): Promise<void> {
  const isOurs = () =>
    run('ps', ['-ww', '-o', 'args=', '-p', `${pid}`]).then(
      ({ stdout }) => stdout.includes(databaseIn(folder)),
      () => false,
    );
  if (await isOurs()) process.kill(pid, 'SIGKILL');
  while (await isOurs()) await setTimeout(20);
}

async function answers(address: string): Promise<boolean> {
  const connection = Connection.lazy({ address, interceptors: [] });
  try {
    await connection.withDeadline(Date.now() + 1_000, () =>
      connection.workflowService.describeNamespace({ namespace: 'default' }),
    );
    return true;
  } catch {
    return false;
  } finally {
    await connection.close();
  }
}
