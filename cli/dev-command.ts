import { join } from 'node:path';
import type { Command } from 'commander';
import { connect } from '../client';
import { doAll } from '../client/do-all';
import { resolveRedactors } from '../client/redaction/redactors';
import { DEV_FOLDER } from '../client/settings';
import { readTranslations } from '../http/translations';
import { createLogger, installLogging } from './logging';
import { parsePort } from './ports';
import { print, printError } from './print';
import { terminalChat } from './terminal-chat';
import { untilStopped } from './until-stopped';

const BOOKSTORE = join(__dirname, '../examples/bookstore/agent.js');
const WORKER_LOG = join(DEV_FOLDER, 'worker.log');

// What runs a worker is imported when it is needed, so that the other commands start quickly.
export function addDevCommand(program: Command): void {
  program
    .command('dev')
    .description('run Temporal, the store, a worker, the web console and a chat on this machine')
    .argument('[module]', 'your agent module; without one, the Bookstore example')
    .option('--as <customer>', 'the principal to chat as', 'ada')
    .option('--port <port>', "the web console's port, if it is free", parsePort, 3000)
    .option('--temporal-port <port>', "Temporal's port, if it is free", parsePort, 7233)
    .option('--ui-port <port>', "Temporal UI's port, if it is free", parsePort, 8233)
    .option('--words <file>', "a JSON file with your own words for the customer's chat")
    .action(dev);
}

async function dev(
  module: string | undefined,
  options: { as: string; port: number; temporalPort: number; uiPort: number; words?: string },
): Promise<void> {
  const stopRequested = untilStopped();
  // A mistake in it must show before there is a server to leave behind.
  const redact = resolveRedactors();
  const words = options.words === undefined ? undefined : readTranslations(options.words);
  const agents = await (await import('./load-module.js')).loadModule(module ?? BOOKSTORE);
  const logger = createLogger(WORKER_LOG);
  await installLogging(logger);
  const { startDevStack } = await import('../worker/dev-stack.js');
  const stack = await startDevStack(agents, { grpc: options.temporalPort, ui: options.uiPort });
  const client = await connect({ ...stack.settings, redact });
  const temporalUiUrl = `${stack.server.uiUrl}/namespaces/default`;
  const http = await (
    await import('../http/server.js')
  ).createServer({ client, logger, temporalUiUrl, words, authenticate: 'picker' });
  const url = await http.listen({
    host: '127.0.0.1',
    port: await (await import('../worker/dev-server.js')).freePort(options.port),
  });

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

  const stopping = new AbortController();
  const demo = module ? undefined : await import('../examples/bookstore/demo.js');
  const warehouse = demo?.runWarehouse(client, stopping.signal);
  if (demo) print(demo.STORY);

  const endings = [stopRequested, ...(warehouse ? [warehouse] : [])];
  if (process.stdin.isTTY) endings.push(terminalChat(client, { agent: agents[0].name, principalId: options.as }));
  else print('There is no terminal to chat in. Use "holdline chat" in this folder.');
  await Promise.race([...endings, stack.failed]);
  stopping.abort();
  await doAll([async () => warehouse, () => http.close(), () => client.close(), stack.stop]);
}
