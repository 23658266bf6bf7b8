import { join } from 'node:path';
import { InvalidArgumentError, type Command } from 'commander';
import { connect } from '../client';
import { DEV_FOLDER, resolveSettings } from '../client/settings';
import { createLogger, installLogging } from './logging';
import { print, printError } from './print';
import { terminalChat } from './terminal-chat';

const BOOKSTORE = join(__dirname, '../examples/bookstore/agent.js');
const WORKER_LOG = join(DEV_FOLDER, 'worker.log');

// What runs a worker is imported when it is needed, so that the other commands start quickly.
export function addRunCommands(program: Command): void {
  program
    .command('dev')
    .description('run Temporal, the store, a worker, the web console and a chat on this machine')
    .argument('[module]', 'your agent module; without one, the Bookstore example')
    .option('--as <customer>', 'the principal to chat as', 'ada')
    .option('--port <port>', "the web console's port, if it is free", parsePort, 3000)
.option('--temporal-port <port>', "Temporal's port, if it is free", parsePort, 7233)
    .option('--ui-port <port>', "Temporal UI's port, if it is free", parsePort, 8233)
    .action(dev);

  program
    .command('worker')
    .description('run a worker against the Temporal and the store that the environment names')
    .argument('<module>', 'a TypeScript or JavaScript file whose default export is an agent or a list of them')
    .action(worker);

  program
    .command('serve')
    .description('serve the HTTP API and the web console, to callers with a JWT')
    .option('--port <port>', 'the port', parsePort, 3000)
    .option('--host <address>', 'the address to listen on', '127.0.0.1')
    .option('--origin <origin...>', 'a site that may call the API and embed the console', parseOrigin)
    .option('--temporal-ui <url>', "the namespace's page in Temporal UI, for links on the staff desk")
    .action(serve);
}

async function dev(
  module: string | undefined,
  options: { as: string; port: number; temporalPort: number; uiPort: number },
): Promise<void> {
  const stopRequested = untilStopped();
  const agents = await (await import('./load-module.js')).loadModule(module ?? BOOKSTORE);
  const logger = createLogger(WORKER_LOG);
await installLogging(logger);
  const { startDevStack } = await import('../worker/dev-stack.js');
  const stack = await startDevStack(agents, { grpc: options.temporalPort, ui: options.uiPort });
  const client = await connect(stack.settings);
  const temporalUiUrl = `${stack.server.uiUrl}/namespaces/default`;
  const http = await (await import('../http/server.js')).createServer({ client, logger, temporalUiUrl, authenticate: 'picker' });
  const url = await http.listen({ host: '127.0.0.1', port: await (await import('../worker/dev-server.js')).freePort(options.port) });

  print(`Holdline is running ${agents.map(({ name }) => name).join(', ')}. Ctrl-C stops it.
  Web console   ${url}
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
  await http.close();
await client.close();
 await stack.stop();
}

async function worker(module: string): Promise<void> {
  const stopRequested = untilStopped();
  const agents = await (await import('./load-module.js')).loadModule(module);
  await installLogging(createLogger());
  const running = await (await import('../worker/index.js')).startWorker({ agents });
  print(`Worker ready: ${agents.map(({ name }) => name).join(', ')} on task queue ${resolveSettings({}).taskQueue}.`);
  await Promise.race([stopRequested, running.done]);
  await running.stop();
}

async function serve(options: { port: number; host: string; origin?: string[]; temporalUi?: string }): Promise<void> {
  const { port, host, origin: origins, temporalUi: temporalUiUrl } = options;
  const stopRequested = untilStopped();
  const authenticate = await (await import('../http/jwt.js')).jwtAuthentication(process.env);
  const { createServer } = await import('../http/server.js');
  const client = await connect();
  const http = await createServer({ client, authenticate, origins, temporalUiUrl, logger: createLogger() });
  const url = await http.listen({ host, port }).catch((cause: unknown) => {
    throw new Error(`Port ${port} on ${host} cannot be used (${(cause as Error).message}). Choose another with --port.`, { cause });
  });
  print(`Serving at ${url}`);
  await stopRequested;
  await http.close();
  await client.close();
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

function parseOrigin(text: string, others: string[] = []): string[] {
  if (!/^https?:\/\/[\w.:[\]-]+\/?$/i.test(text)) throw new InvalidArgumentError('Use the form https://shop.example.');
  return [...others, new URL(text).origin];
}
