import { randomUUID } from 'node:crypto';
import { buildRelease } from './build-release';
import { NEWEST_RELEASE } from './releases';
import type { Deployment } from './support/deployment';
import { THIS_BUILD } from './support/install';
import type { RemoteClient } from './support/remote-client';
import { approve, ask, eventsOf, lastReply, open, say, until, UNTIL_JUDGED } from './support/shop-steps';
import { STORES, useFleet } from './support/use-fleet';

const fleet = useFleet();
const PAIRS = STORES.flatMap((store) => [
  { store, clientOf: 'this build', workerOf: 'the release' },
  { store, clientOf: 'the release', workerOf: 'this build' },
]);

describe.each(PAIRS)('a client of $clientOf with only a worker of $workerOf, on $store', (pair) => {
  const doubtId = randomUUID();
  let shop: Deployment;
  let client: RemoteClient;

  beforeAll(async () => {
    const builds = { 'this build': THIS_BUILD, 'the release': await buildRelease(NEWEST_RELEASE) };
    shop = await fleet.deploy(pair.store);
    client = await shop.connect(builds[pair.clientOf]);
    await shop.startWorker(builds[pair.workerOf], { [doubtId]: 'throws' });
  });
  afterEach(() => expect(shop.claude.problems.splice(0)).toEqual([]));
  afterAll(() => shop.stop());

  const newChat = () => open(client, randomUUID());

  test('a message is answered once, however often it is sent', async () => {
    const chat = await newChat();
    await chat.send('Please lookup 7', { id: 'first' });
    await chat.send('Please lookup 7', { id: 'first' });
    expect(await lastReply(chat)).toBe('Done: {"order":"7","state":"shipped"}');
    expect(await eventsOf(chat, 'reply')).toHaveLength(1);
  });

  test('an edited approval pays the edit, and a bad edit is refused', async () => {
    const chat = await newChat();
    const toolUseId = await ask(chat, 'refund');
    expect(await client.approvals({ toolUseId })).toMatchObject([{ conversationId: chat.id, input: { amount: 40 } }]);
    const edit = (amount: number) => approve(chat, toolUseId, { input: { order: chat.id, amount }, roles: ['staff'] });

    expect(await edit(900)).toMatchObject({ verdict: 'invalid_input', problem: expect.stringContaining('500') });
    expect(await edit(25)).toEqual({ verdict: 'accepted' });
    expect(await lastReply(chat)).toMatch(/^Done: Paid 25\./);
    expect(shop.payments(chat.id)).toMatchObject([{ amount: 25 }]);
  });

  test('a rejection and a withdrawal pay nothing', async () => {
    const chat = await newChat();
    const rejection = { toolUseId: await ask(chat, 'refund'), decision: 'reject', by: 'sam', reason: 'Too late' };
    await chat.decide(rejection, UNTIL_JUDGED);
    expect(await lastReply(chat)).toMatch(/^Not done.*Too late/s);
    await chat.withdraw({ toolUseId: await ask(chat, 'voucher') }, UNTIL_JUDGED);
    await chat.settled();
    expect(await eventsOf(chat, 'tool_finished')).toMatchObject([{ outcome: 'rejected' }, { outcome: 'withdrawn' }]);
    expect(shop.payments(chat.id)).toEqual([]);
  });

  test('a resolution settles an unknown outcome', async () => {
    const chat = await open(client, doubtId);
    const toolUseId = await ask(chat, 'voucher');
    await approve(chat, toolUseId);
    expect((await chat.settled()).state).toBe('awaiting_resolution');

    const resolution = { toolUseId, happened: true, by: 'sam', note: 'In the books' };
    expect(await chat.resolve(resolution, UNTIL_JUDGED)).toEqual({ verdict: 'accepted' });
    expect(await lastReply(chat)).toMatch(/^Done/);
    expect(shop.payments(doubtId)).toHaveLength(1);
  });

  test('a takeover silences the agent until the handback', async () => {
    const chat = await newChat();
    expect(await chat.takeOver({ by: 'sam' }, UNTIL_JUDGED)).toEqual({ verdict: 'accepted' });
    expect(await say(chat, 'Anyone?')).toMatchObject({ state: 'with_human', handoff: { by: 'sam' } });
    expect(await chat.reply({ by: 'sam', text: 'Sam here.' }, UNTIL_JUDGED)).toEqual({ verdict: 'accepted' });
    expect(await eventsOf(chat, 'reply')).toEqual([]);

    expect(await chat.handBack({ by: 'sam', note: 'Be kind' }, UNTIL_JUDGED)).toEqual({ verdict: 'accepted' });
    await chat.settled();
    await say(chat, 'Thanks');
    expect(await lastReply(chat)).toBe('You said: Thanks');
  });

  test('an interrupt and a raised budget take effect, and an upgrade is taken', async () => {
    const chat = await newChat();
    await chat.send('Take your time');
    await until(async () => (await eventsOf(chat, 'text_delta')).length > 0);
    await chat.interrupt();
    await chat.settled();
    expect(await eventsOf(chat, 'turn_ended')).toMatchObject([{ reason: 'interrupted' }]);

    await chat.upgrade();
    await chat.raiseBudget({ by: 'sam', budget: { roundsPerTurn: 9 } }, UNTIL_JUDGED);
    expect(await say(chat, 'Hello')).toMatchObject({ state: 'idle', budget: { roundsPerTurn: 9 } });
    expect(await eventsOf(chat, 'signal_ignored')).toEqual([]);
  });

  test('a cancel closes the conversation and its waiting call', async () => {
    const chat = await newChat();
    const toolUseId = await ask(chat, 'refund');
    await fleet.cancel((await chat.export()).workflowId);
    await until(async () => (await chat.status()).state === 'closed');

    expect(await client.approvals({ toolUseId })).toEqual([]);
    expect(await approve(chat, toolUseId)).toEqual({ verdict: 'closed' });
    await expect(chat.send('Hello')).rejects.toMatchObject({ name: 'ClosedError' });
    expect(shop.payments(chat.id)).toEqual([]);
  });

  test('an erased conversation is gone', async () => {
    const chat = await newChat();
    const toolUseId = await ask(chat, 'refund');
    expect(await client.erase({ conversationId: chat.id, by: 'sam' })).toEqual([chat.id]);
    await expect(chat.status()).rejects.toMatchObject({ name: 'UnknownConversationError' });
    expect(await client.approvals({ toolUseId })).toEqual([]);
  });
});
