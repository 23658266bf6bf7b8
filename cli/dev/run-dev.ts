import { join } from 'node:path';
import { connect } from '../../client';
import { doAll } from '../../client/do-all';
import { resolveRedactors } from '../../client/redaction/redactors';
import { helpArticles } from '../../examples/bookstore/help-centre';
import { createServer } from '../../server/server';
import { readTranslations } from '../../server/translations';
import { holdPort } from '../../worker/ports';
import { startDevStack } from '../../worker/dev-stack';
import { createLogger } from '../logging';
import { print, printError } from '../print';
import { terminalChat } from '../terminal-chat';
import { untilStopped } from '../until-stopped';
import { MailServer } from './mailbox/mail-server';
import { mailboxRoutes } from './mailbox/routes';
import { Reloader, upgradeConversations } from './reloader';
import { forwardWebhooks } from './webhooks';
import { WORKER_LOG, WorkerProcess } from './worker-process';

const BOOKSTORE = join(__dirname, '../../examples/bookstore/agent.js');
const SLOW_STOP_MS = 3_000;

export interface DevOptions {
  as: string;
  port: number;
  temporalPort: number;
  uiPort: number;
  words?: string;
  realMail?: boolean;
}

export async function runDev(module: string | undefined, options: DevOptions): Promise<void> {
  const stopRequested = untilStopped();
  // A mistake in HOLDLINE_REDACT must show before there is a server to leave behind.
  resolveRedactors();
  const words = options.words === undefined ? undefined : readTranslations(options.words);
  const mail = options.realMail ? undefined : await MailServer.start();
  const worker = new WorkerProcess(module ?? BOOKSTORE);
  const loaded = await Promise.race([worker.loaded, stopRequested]);
  if (!loaded) return;
  const { agents, payloadKeys } = loaded;
  const logger = createLogger(WORKER_LOG);
  const stack = await startDevStack({ grpc: options.temporalPort, ui: options.uiPort });
  const { settings } = stack;
  const { port, release } = await holdPort(options.port);
  const publicUrl = `http://127.0.0.1:${port}`;
  await worker.start(settings, publicUrl).catch(async (error: unknown) => {
    await stack.stop();
    throw error;
  });
  const client = await connect({ ...settings, payloadKeys });
  let say = print;
  const reloader = new Reloader(worker, {
    module: module ?? BOOKSTORE,
    settings,
    publicUrl,
    client,
    say: (text) => say(text),
  });
  // The agent may have been edited while this was not running.
  await upgradeConversations(client, say);
  const temporalUiUrl = `${stack.server.uiUrl}/namespaces/default`;
  const webhooks = forwardWebhooks(() => reloader.webhookPort);
  const http = await createServer({
    client,
    webhooks,
    logger,
    temporalUiUrl,
    words,
    visitors: { agents },
    authenticate: 'picker',
  });
  const demo = module ? undefined : await import('../../examples/bookstore/demo.js');
  demo?.serveHelpPages(http);
  if (mail?.port) {
    mail.site = { url: publicUrl, inboxes: () => reloader.inboxes };
    await http.register(mailboxRoutes, { server: mail });
  }
  await http.ready();
  await release();
  const url = await http.listen({ host: '127.0.0.1', port });
  // Bookstore may have run in this folder before, and another agent must not answer from its articles.
  await (demo ? client.articles.put(helpArticles(url)) : client.articles.remove(helpArticles().map(({ id }) => id)));

  print(`Holdline is running ${agents.join(', ')}. Ctrl-C stops it.
  Web console   ${url}
  Temporal      ${stack.server.address}
  Temporal UI   ${stack.server.uiUrl}
  temporal CLI  ${stack.server.executable}
  Store         ${settings.databaseUrl ?? ''}
  Worker log    ${WORKER_LOG}`);
  if (mail && worker.inboxes.length > 0) print(mail.describe());
  for (const name of ['TEMPORAL_ADDRESS', 'HOLDLINE_DATABASE_URL', 'HOLDLINE_TASK_QUEUE']) {
    if (process.env[name]) printError(`${name} is set. "holdline dev" ignores it, but the other commands follow it.`);
  }

  const filesWarning = await client.filesWarning();
  if (filesWarning) printError(filesWarning);

  const stopping = new AbortController();
  const warehouse = demo?.runWarehouse(client, stopping.signal);
  if (demo) print(demo.story({ withPhoto: !filesWarning, withMail: Boolean(mail?.port) }));

  const endings = [stopRequested, ...(warehouse ? [warehouse] : [])];
  const chat = { agent: agents[0], principalId: options.as };
  if (process.stdin.isTTY) endings.push(terminalChat(client, chat, (screen) => (say = (text) => screen.say(text))));
  else print('There is no terminal to chat in. Use "holdline chat" in this folder.');
  await Promise.race([...endings, stack.failed]);
  stopping.abort();
  setTimeout(offerToStopAtOnce, SLOW_STOP_MS).unref();
  await doAll([async () => warehouse, () => http.close(), () => reloader.stop(), () => client.close(), stack.stop]);
}

function offerToStopAtOnce(): void {
  print('Finishing the replies and writes under way. Ctrl-C stops at once.');
  process.once('SIGINT', () => process.exit(130));
}
