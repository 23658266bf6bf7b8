import type { Client as Temporal } from '@temporalio/client';
import type { Deployment } from './deployment';
import { leaveTenants } from './fill-tenants';
import { leaveTravellers } from './fill-travel';
import type { RemoteClient } from './remote-client';
import { approve, ask, eventsOf, open, say, until, UNTIL_JUDGED } from './shop-steps';

/** Has a build leave a conversation in every state. Each conversation's id says which. */
export async function fillStore(shop: Deployment, build: string, temporal: Temporal): Promise<RemoteClient> {
  const worker = await shop.startWorker(build, {
    unknown: 'throws',
    'mid-write': 'hangs',
    'mid-idempotent-write': 'hangs',
    unnotified: 'throws',
    'crm for undelivered': 'throws',
  });
  const client = await shop.connect(build);
  await leaveAtRest(client);
  await leaveWaiting(client);
  await leaveEnded(client, temporal);
  await leaveTenants(client);
  const sendUnread = await leaveTravellers(client, shop);
  // What changes after this may not have been tallied.
  await client.report();

  const unread = await open(client, 'unread');
  await say(unread, 'Hello');
  const undecided = await open(client, 'unread-approval');
  const toolUseId = await ask(undecided, 'refund');
  await leaveWorking(client, shop);
  await worker.stop('SIGKILL');

  await unread.send('Is anyone there?');
  await unread.raiseBudget({ by: 'sam', budget: { roundsPerTurn: 7 } }, { timeout: 1 });
  await undecided.decide({ toolUseId, decision: 'approve', by: 'sam' }, { timeout: 1 });
  await (await open(client, 'never-run')).send('First words');
  await sendUnread();
  return client;
}

async function leaveAtRest(client: RemoteClient) {
  const idle = await open(client, 'idle');
  await say(idle, 'Grüße 👋, with "quotes", a \\ and a \u0000');
  await say(idle, 'Please lookup 7');
  const edit = { input: { order: 'idle', amount: 25 }, reason: 'Part of it', note: 'For staff' };
  await approve(idle, await ask(idle, 'refund'), edit);
  await idle.settled();
  await idle.decide({ toolUseId: await ask(idle, 'voucher'), decision: 'reject', by: 'sam' }, UNTIL_JUDGED);
  await idle.settled();
  await idle.withdraw({ toolUseId: await ask(idle, 'credit') }, UNTIL_JUDGED);
  await idle.settled();

  const raised = await open(client, 'raised-budget');
  await say(raised, 'Hello');
  await raised.raiseBudget({ by: 'sam', budget: { roundsPerTurn: 9 } }, UNTIL_JUDGED);

  await say(await open(client, 'unnotified'), 'Hello');
}

async function leaveWaiting(client: RemoteClient) {
  await ask(await open(client, 'awaiting-staff'), 'refund');
  await ask(await open(client, 'awaiting-customer'), 'credit');

  const unknown = await open(client, 'unknown');
  await approve(unknown, await ask(unknown, 'voucher'));
  await unknown.settled();

  const withHuman = await open(client, 'with-human');
  await say(withHuman, 'Hello');
  await withHuman.reply({ by: 'sam', text: 'Sam here.' }, UNTIL_JUDGED);
  await say(withHuman, 'Hello, Sam');
}

async function leaveEnded(client: RemoteClient, temporal: Temporal) {
  const closed = await open(client, 'closed');
  await ask(closed, 'refund');
  await temporal.workflow.getHandle((await closed.export()).workflowId).cancel();
  await until(async () => (await closed.status()).state === 'closed');

  await say(await open(client, 'erased'), 'Forget me');
  await client.erase({ conversationId: 'erased', by: 'sam' });
}

async function leaveWorking(client: RemoteClient, shop: Deployment) {
  const midReply = await open(client, 'mid-reply');
  await midReply.send('Take your time');
  await until(async () => (await eventsOf(midReply, 'text_delta')).length > 0);

  for (const [id, tool] of Object.entries({ 'mid-write': 'voucher', 'mid-idempotent-write': 'refund' })) {
    const chat = await open(client, id);
    await approve(chat, await ask(chat, tool));
    await until(() => shop.payments(id).length > 0);
  }
}
