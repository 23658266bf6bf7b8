import { fork } from 'node:child_process';
import { openSync } from 'node:fs';
import { join } from 'node:path';
import { condaForge, obtain } from '../dist/worker/programs';

/** `@temporalio/ai-sdk` needs Node 22. */
async function newerNode() {
  const path =
    parseInt(process.versions.node) >= 22 ? process.execPath : await obtain([condaForge('nodejs=22', 'node')]);
  if (!path) throw new Error('Run the benchmark on Node 22 or later, or install micromamba.');
  return path;
}

/** A child that talks to the fake Claude only, and logs to a file. It ends when this process does. */
export function startChild(file, args, { folder, claude }, { env = {}, ...options }) {
  const log = openSync(join(folder, 'children.log'), 'a');
  return fork(join(__dirname, file), args, {
    execArgv: ['--import', 'tsx'],
    env: { PATH: process.env.PATH, ANTHROPIC_BASE_URL: claude.url, ANTHROPIC_API_KEY: 'dummy', ...env },
    stdio: ['ignore', 'pipe', log, 'ipc'],
    ...options,
  });
}

export async function startContender(name, stage) {
  const settings = JSON.stringify({ address: stage.server.address, folder: stage.folder });
  const child = startChild('host.ts', [name, settings], stage, {
    execPath: name === 'ai-sdk' ? await newerNode() : process.execPath,
  });
  child.stdout.resume();
  const waiting = new Map();
  let tickets = 0;
  child.on('message', ({ ticket, result, error }) =>
    error ? waiting.get(ticket).reject(new Error(error)) : waiting.get(ticket).resolve(result),
  );
  const send = (command) => (id) =>
    new Promise((resolve, reject) => {
      waiting.set(++tickets, { resolve, reject });
      child.send({ ticket: tickets, command, id: `${name}-${id}` });
    });
  return { name, start: send('start'), turn: send('turn'), bytes: send('bytes'), stop: () => child.disconnect() };
}
