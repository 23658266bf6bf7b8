import { execFileSync, fork } from 'node:child_process';
import { existsSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { cacheFolder } from '../dist/worker/programs';

/** `@temporalio/ai-sdk` needs Node 22. */
function newerNode() {
  if (parseInt(process.versions.node) >= 22) return process.execPath;
  const prefix = join(cacheFolder('conda'), 'node-22');
  if (!existsSync(prefix))
    execFileSync('micromamba', [
      'create',
      '--yes',
      '--quiet',
      '--prefix',
      prefix,
      '--channel',
      'conda-forge',
      'nodejs=22',
    ]);
  return join(prefix, 'bin/node');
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

export function startContender(name, stage) {
  const settings = JSON.stringify({ address: stage.server.address, folder: stage.folder });
  const child = startChild('host.ts', [name, settings], stage, {
    execPath: name === 'ai-sdk' ? newerNode() : process.execPath,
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
