import type { RemoteClient } from './remote-client';
import { approve, ask, open, say, UNTIL_JUDGED } from './shop-steps';

/** Conversations of the customer "ada", with each way of naming a tenant. */
const STARTS = {
  acme: { tenant: 'acme', principal: { id: 'ada' } },
  globex: { tenant: 'globex', principal: { id: 'ada' } },
  'attribute-acme': { principal: { id: 'ada', tenant: 'acme' } },
  'attribute-number': { principal: { id: 'ada', tenant: 7 } },
  'attribute-object': { principal: { id: 'ada', tenant: { name: 'acme' } } },
  'no-tenant': { principal: { id: 'ada' } },
};

export async function leaveTenants(client: RemoteClient): Promise<void> {
  for (const [id, start] of Object.entries(STARTS)) await ask(await open(client, id, start), 'refund');

  for (const name of ['acme', 'attribute-acme']) {
    const chat = await open(client, `erased-${name}`, STARTS[name]);
    await approve(chat, await ask(chat, 'refund'));
    await chat.settled();
    await say(chat, 'Forget me');
    await chat.rate({ score: 2, comment: 'Slow.' }, UNTIL_JUDGED);
    await chat.close({ outcome: 'resolved', by: 'sam' }, UNTIL_JUDGED);
    await client.erase({ conversationId: chat.id, by: 'sam' });
  }

  const desk = client.desk({ staffId: 'sam', tenant: 'acme' });
  await desk.setName('Sam of Acme');
  await desk.claim('attribute-acme');
  await desk.markRead('acme', (await client.conversation('acme').status()).offset);
}
