import { randomUUID } from 'node:crypto';
import { buildRelease } from './build-release';
import { NEWEST_RELEASE } from './releases';
import type { Deployment } from './support/deployment';
import { THIS_BUILD } from './support/install';
import { approve, ask, lastReply, open, say, UNTIL_JUDGED } from './support/shop-steps';
import { STORES, useFleet } from './support/use-fleet';

const fleet = useFleet();
let release: string;
beforeAll(async () => void (release = await buildRelease(NEWEST_RELEASE)));

describe.each(STORES)('on %s', (store) => {
  let shop: Deployment;
  beforeEach(async () => void (shop = await fleet.deploy(store)));
  afterEach(async () => {
    await shop.stop();
    expect(shop.claude.problems).toEqual([]);
  });

  test("what the release's worker left waiting is finished by ours, and paid once", async () => {
    const [refundId, creditId, doubtId] = [randomUUID(), randomUUID(), randomUUID()];
    const oldWorker = await shop.startWorker(release, { [doubtId]: 'throws' });
    const oldClient = await shop.connect(release);
    const refund = await ask(await open(oldClient, refundId), 'refund');
    const credit = await ask(await open(oldClient, creditId), 'credit');
    const doubt = await ask(await open(oldClient, doubtId), 'voucher');
    await approve(oldClient.conversation(doubtId), doubt);
    expect((await oldClient.conversation(doubtId).settled()).state).toBe('awaiting_resolution');
    await oldWorker.stop();

    const worker = await shop.startWorker(THIS_BUILD);
    const client = await shop.connect(THIS_BUILD);
    for (const [id, toolUseId, by] of [
      [refundId, refund, 'sam'],
      [creditId, credit, creditId],
    ]) {
      const chat = client.conversation(id);
      expect(await approve(chat, toolUseId, { by })).toEqual({ verdict: 'accepted' });
      expect(await lastReply(chat)).toBe('Done: Paid 40.');
      expect(await approve(oldClient.conversation(id), toolUseId, { by })).toEqual({ verdict: 'already_decided' });
      expect(shop.payments(id)).toMatchObject([{ amount: 40, worker: worker.pid }]);
    }

    const chat = client.conversation(doubtId);
    await chat.resolve({ toolUseId: doubt, happened: true, by: 'sam' }, UNTIL_JUDGED);
    expect(await lastReply(chat)).toMatch(/^Done/);
    expect(shop.payments(doubtId)).toMatchObject([{ worker: oldWorker.pid }]);
  });

  test("the release's worker and client run beside ours, and can restart on the store that we migrated", async () => {
    const oldWorker = await shop.startWorker(release);
    const oldClient = await shop.connect(release);
    const id = randomUUID();
    const toolUseId = await ask(await open(oldClient, id), 'refund');

    const worker = await shop.startWorker(THIS_BUILD);
    const client = await shop.connect(THIS_BUILD);
    // Temporal keeps a conversation on the worker that has it in memory, so this one is the release's.
    await approve(client.conversation(id), toolUseId);
    expect(await lastReply(oldClient.conversation(id))).toBe('Done: Paid 40.');
    expect(shop.payments(id)).toHaveLength(1);

    // These go to either worker.
    await Promise.all(
      Array.from({ length: 6 }, async (_, index) => {
        const [asking, deciding] = index % 2 ? [client, oldClient] : [oldClient, client];
        const chat = await open(asking, randomUUID());
        await approve(deciding.conversation(chat.id), await ask(chat, 'voucher'));
        expect(await lastReply(chat)).toBe('Done: Paid 40.');
        expect(shop.payments(chat.id)).toHaveLength(1);
      }),
    );

    await Promise.all([oldWorker.stop(), worker.stop()]);
    const restarted = await shop.startWorker(release);
    const restartedClient = await shop.connect(release);
    expect(await restartedClient.conversations()).toHaveLength(7);
    const chat = await open(restartedClient, randomUUID());
    await approve(chat, await ask(chat, 'refund'));
    await chat.settled();
    expect(shop.payments(chat.id)).toMatchObject([{ worker: restarted.pid }]);
  });

  test("an approval given while only the release's worker runs is paid once, when ours is back at the latest", async () => {
    const client = await shop.connect(THIS_BUILD);
    const firstOldWorker = await shop.startWorker(release);
    const begunByRelease = await open(client, randomUUID());
    await say(begunByRelease, 'Hello');
    await firstOldWorker.stop();

    const worker = await shop.startWorker(THIS_BUILD);
    const chats = [begunByRelease, await open(client, randomUUID())];
    const calls = await Promise.all(chats.map((chat) => ask(chat, 'voucher')));
    await worker.stop();

    // The release's worker cannot replay a run that holds a patch which it does not know, and leaves it waiting.
    const oldWorker = await shop.startWorker(release);
    const rulings = await Promise.all(
      chats.map((chat, index) => chat.decide({ toolUseId: calls[index], decision: 'approve', by: 'sam' })),
    );
    for (const { verdict } of rulings) expect(['accepted', 'queued']).toContain(verdict);
    await oldWorker.stop();

    await shop.startWorker(THIS_BUILD);
    for (const chat of chats) {
      expect(await lastReply(chat)).toBe('Done: Paid 40.');
      expect(shop.payments(chat.id)).toHaveLength(1);
    }
  });
});
