import { join } from 'node:path';
import { InvalidArgumentError, type Command } from 'commander';
import { connect } from '../client';
import { DEV_FOLDER, resolveSettings } from '../client/settings';
import { print, printError } from './print';
import { terminalChat } from './terminal-chat';

const BOOKSTORE = join(__dirname, '../examples/bookstore/agent.js');
const WORKER_LOG = join(DEV_FOLDER, 'worker.log');

// What runs a worker is imported when it is needed, so that the other commands start quickly.
export function addRunCommands(program: Command): void {
  program
    .command('dev')
    .description('run Temporal, the store, a worker and a chat on this machine')
    .argument('[module]', 'your agent module; without one, the Bookstore example')
    .option('--as <customer>', 'the principal to chat as', 'ada')
    .option('--temporal-port <port>', "Temporal's port, if it is free", parsePort, 7233)
    .option('--ui-port <port>', "Temporal UI's port, if it is free", parsePort, 8233)
    .action(dev);

  program
    .command('worker')
    .description('run a worker against the Temporal and the store that the environment names')
    .argument('<module>', 'a TypeScript or JavaScript file whose default export is an agent or a list of them')
    .action(worker);
}

async function dev(
  module: string | undefined,
  options: { as: string; temporalPort: number; uiPort: number },
): Promise<void> {
  const stopRequested = untilStopped();
  const agents = await (await import('./load-module.js')).loadModule(module ?? BOOKSTORE);
  (await import('./logging.js')).installLogging(WORKER_LOG);
  const { startDevStack } = await import('../worker/dev-stack.js');
  const stack = await startDevStack(agents, { grpc: options.temporalPort, ui: options.uiPort });
  const client = await connect(stack.settings);

  print(`Holdline is running ${agents.map(({ name }) => name).join(', ')}. Ctrl-C stops it.
  Temporal      ${stack.server.address}
  Temporal UI   ${stack.server.uiUrl}
  temporal CLI  ${stack.server.executable}
  Store         ${stack.settings.databaseUrl ?? ''}
  Worker log    ${WORKER_LOG}`);
  for (const name of ['TEMPORAL_ADDRESS', 'HOLDLINE_DATABASE_URL', 'HOLDLINE_TASK_QUEUE']) {
    if (process.env[name]) printError(`${name} is set. "holdline dev" ignores it, but the other commands follow it.`);
  }

  const endings = [stopRequested];
  if (process.stdin.isTTY) endings.push(terminalChat(client, { agent: agents[0].name, principalId: options.as }));
  else print('There is no terminal to chat in. Use "holdline chat" in this folder.');
  await Promise.race([...endings, stack.failed]);
  await client.close();
  await stack.stop();
}

async function worker(module: string): Promise<void> {
  const stopRequested = untilStopped();
  const agents = await (await import('./load-module.js')).loadModule(module);
  (await import('./logging.js')).installLogging();
  const running = await (await import('../worker/index.js')).startWorker({ agents });
  print(`Worker ready: ${agents.map(({ name }) => name).join(', ')} on task queue ${resolveSettings({}).taskQueue}.`);
  await Promise.race([stopRequested, running.done]);
  await running.stop();
}

/** Resolves at the first signal to stop. npm passes Ctrl-C on a second time, so only a later one stops at once. */
function untilStopped(): Promise<void> {
  let firstAt: number | undefined;
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
      process.on(signal, () => {
        firstAt ??= Date.now();
        if (signal === 'SIGINT' && Date.now() - firstAt > 1_000) process.exit(130);
        resolve();
      });
    }
  });
}

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('Use a number from 0 to 65535.');
  return Number(text);
}
