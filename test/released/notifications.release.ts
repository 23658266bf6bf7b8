import { randomUUID } from 'node:crypto';
import { buildRelease } from './build-release';
import { NEWEST_RELEASE } from './releases';
import type { Deployment } from './support/deployment';
import { THIS_BUILD } from './support/install';
import type { RemoteConversation } from './support/remote-client';
import { eventsOf, open, say, until } from './support/shop-steps';
import { STORES, useFleet } from './support/use-fleet';

const fleet = useFleet();
let release: string;
beforeAll(async () => void (release = await buildRelease(NEWEST_RELEASE)));

describe.each(STORES)('a deploy that makes notify a list, on %s', (store) => {
  let shop: Deployment;
  beforeEach(async () => void (shop = await fleet.deploy(store)));
  afterEach(() => shop.stop());

  const idsOf = async (chat: RemoteConversation, type: string) =>
    (await eventsOf(chat, type)).map(({ offset }) => `${chat.id}:${offset}`);

  async function untilBothHaveHeard(chat: RemoteConversation) {
    const [replies, endings] = [await idsOf(chat, 'reply'), await idsOf(chat, 'turn_ended')];
    await until(() => [...replies, ...endings].every((id) => shop.audited().includes(id)));
    await until(() => replies.every((reply) => shop.notifications().some(({ id }) => id === reply)));
    expect(shop.notifications().filter(({ type }) => type !== 'reply')).toEqual([]);
  }

  test("loses no turn that the release's worker takes, alone or beside ours", async () => {
    const worker = await shop.startAuditedWorker(THIS_BUILD);
    const chat = await open(await shop.connect(release), randomUUID());
    await say(chat, 'One');
    await untilBothHaveHeard(chat);
    await worker.stop();

    const oldWorker = await shop.startWorker(release);
    await say(chat, 'Two');
    // With the outbox empty, only the log tells of that turn.
    await until(() => shop.notifications().length >= 2);
    await shop.startAuditedWorker(THIS_BUILD);
    await say(chat, 'Three');
    // It hands back each delivery that it draws, and the pauses grow, so only its end bounds the wait.
    await oldWorker.stop();
    await untilBothHaveHeard(chat);
    expect(await idsOf(chat, 'reply')).toHaveLength(3);
  });

  test("delivers what the release's hook was failing at", async () => {
    const id = randomUUID();
    const oldWorker = await shop.startWorker(release, { [id]: 'throws' });
    const chat = await open(await shop.connect(release), id);
    await say(chat, 'One');
    await oldWorker.stop();
    expect(shop.notifications()).toEqual([]);

    await shop.startAuditedWorker(THIS_BUILD);
    await until(() => shop.notifications().length > 0 && shop.audited().length > 0);
    const [reply] = await idsOf(chat, 'reply');
    expect([shop.notifications()[0].id, shop.audited()[0]]).toEqual([reply, reply]);
  });
});
