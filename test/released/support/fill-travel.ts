import { png } from '../../support/sample-files';
import type { Deployment } from './deployment';
import type { RemoteClient } from './remote-client';
import { approveInTurn, ask, openTravel, say, until, UNTIL_JUDGED } from './shop-steps';
import { execute } from './store-file';

const NO_WAIT = { timeout: 1 };
const inNineYears = () => new Date(Date.now() + 9 * 365 * 86_400_000).toISOString();

/** Leaves conversations with the travel agent. Gives what to send once no worker runs. */
export async function leaveTravellers(client: RemoteClient, shop: Deployment): Promise<() => Promise<void>> {
  await leaveSteps(client);
  await leaveJobs(client);
  await leaveInformed(client);
  await leaveUndelivered(client, shop);

  const withFile = await openTravel(client, 'with-file');
  await withFile.send('It came like this', { files: [await png()] });
  await withFile.settled();

  const rated = await openTravel(client, 'rated');
  await say(rated, 'Hello');
  await rated.close({ outcome: 'resolved', by: 'sam', note: 'Easy' }, UNTIL_JUDGED);
  await rated.rate({ score: 5, comment: 'Quick.' }, UNTIL_JUDGED);

  const [news, job, closing] = await Promise.all(
    ['unread-news', 'unread-completion', 'unread-close'].map((id) => openTravel(client, id)),
  );
  for (const chat of [news, closing]) await say(chat, 'Hello');
  const toolUseId = await ask(job, 'parcel');
  return async () => {
    await news.updatePrincipal({ tier: 'gold' }, NO_WAIT);
    await news.inform({ id: 'gate', text: 'The gate is B7.' }, NO_WAIT);
    await news.send('Look', { files: [await png()] });
    await job.complete({ toolUseId, result: 'Packed.' }, NO_WAIT);
    await closing.close({ outcome: 'unresolved', by: 'sam' }, NO_WAIT);
    await closing.rate({ score: 1 }, NO_WAIT);
  };
}

async function leaveSteps(client: RemoteClient) {
  const half = await openTravel(client, 'half-approved');
  await ask(half, 'rebooking');
  await approveInTurn(half, half.id, 'sam');

  const changed = await openTravel(client, 'terms-changed');
  await ask(changed, 'rebooking');
  await changed.updatePrincipal({ fare: 120 }, UNTIL_JUDGED);
  await approveInTurn(changed, changed.id, 'sam', 'alex');

  const paid = await openTravel(client, 'paid-in-steps');
  await ask(paid, 'payout');
  await approveInTurn(paid, 'sam', 'kim');
}

async function leaveJobs(client: RemoteClient) {
  const chat = await openTravel(client, 'awaiting-job');
  await chat.complete({ toolUseId: await ask(chat, 'parcel'), error: 'Out of stock.' }, UNTIL_JUDGED);
  await chat.settled();
  await ask(chat, 'parcel');
  await ask(await openTravel(client, 'awaiting-workflow'), 'transfer');
}

async function leaveInformed(client: RemoteClient) {
  const chat = await openTravel(client, 'informed');
  await chat.updatePrincipal({ tier: 'gold' }, UNTIL_JUDGED);
  await chat.inform({ id: 'cancelled', text: 'Flight 12 is cancelled.' }, UNTIL_JUDGED);
  await chat.settled();
  await chat.inform({ id: 'quiet', text: 'The lounge is open.', wake: false }, UNTIL_JUDGED);
  await chat.inform({ id: 'check-in', text: 'Check-in has opened.', at: inNineYears() }, UNTIL_JUDGED);
}

/** The CRM's first notification is given up, and its second is still being tried. */
async function leaveUndelivered(client: RemoteClient, shop: Deployment) {
  const chat = await openTravel(client, 'undelivered');
  await say(chat, 'Hello');
  // Twenty attempts take an hour, so all but the last are counted as made.
  const skipAttempts = `update holdline_deliveries set attempts = 19
    where conversation_id = '${chat.id}' and member = 'crm' and attempts < 19`;
  await until(async () => (await execute(shop.databaseUrl, skipAttempts), (await client.undelivered()).length > 0));
  await say(chat, 'Hello again');
}
