import { execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { newDatabase } from './databases';

export const CLI = join(__dirname, '../../dist/cli/main.js');
export const DEV_ON_FREE_PORTS = ['dev', '--temporal-port', '0', '--ui-port', '0', '--port', '0'];

/** Gives each test an empty folder to run commands in, and ends the processes that it leaves. */
export function useProcesses(program = CLI) {
  const children = [];
  const shell = { folder: '', env: {}, run, start, pointAt };
  const options = (env) => ({ cwd: shell.folder, env: { ...process.env, ...shell.env, ...env } });

  beforeEach(() => Object.assign(shell, { folder: mkdtempSync(join(tmpdir(), 'holdline-')), env: {} }));
  afterEach(async () => {
    await Promise.all(children.splice(0).map((child) => child.end(child.lastSignal)));
    rmSync(shell.folder, { recursive: true });
  });

  /** Has the commands use this Temporal server, with a new store and task queue. Gives the same as settings. */
  async function pointAt({ address }, store = undefined) {
    const [databaseUrl, taskQueue] = [await newDatabase(shell.folder, store), randomUUID()];
    Object.assign(shell.env, {
      TEMPORAL_ADDRESS: address,
      HOLDLINE_DATABASE_URL: databaseUrl,
      HOLDLINE_TASK_QUEUE: taskQueue,
    });
    return { databaseUrl, taskQueue, temporal: { address } };
  }

  /** Runs `holdline` to its end. */
  function run(args, { input = '', env = {} } = {}) {
    return new Promise((resolve) => {
      const child = execFile(process.execPath, [program, ...args], options(env), (error, stdout, stderr) =>
        resolve({ code: error?.code ?? 0, stdout, stderr }),
      );
      child.stdin.end(input);
    });
  }

  /** Starts `holdline`, and waits until it prints `ready`. */
  async function start(args, ready, env = {}) {
    const child = spawn(process.execPath, [program, ...args], { ...options(env), stdio: ['ignore', 'pipe', 'pipe'] });
    const exited = once(child, 'exit');
    const running = {
      output: '',
      exited,
      pid: child.pid,
      // Only `dev` has a child of its own to end.
      lastSignal: args[0] === 'dev' ? 'SIGTERM' : 'SIGKILL',
      end: (signal) => (child.kill(signal), exited),
    };
    children.push(running);
    await new Promise((resolve, reject) => {
      for (const stream of [child.stdout, child.stderr]) {
        stream.on('data', (data) => ready.test((running.output += data)) && resolve());
      }
      exited.then(() => reject(new Error(`holdline ${args[0]} ended: ${running.output}`)));
    });
    return running;
  }

  return shell;
}

export function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
