import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startTestServer, type TestServer } from 'holdline/testing';
import { newDatabase } from '../support/databases';
import { buildRelease } from './build-release';
import { FIRST_RELEASE, RELEASES } from './releases';
import { startDeployment, type Deployment } from './support/deployment';
import { THIS_BUILD } from './support/install';
import type { RemoteClient, RemoteConversation } from './support/remote-client';
import { approve, approveInTurn, ask, eventsOf, lastReply, open, say, until, UNTIL_JUDGED } from './support/shop-steps';

const STORES = process.env.TEST_POSTGRES ? ['sqlite', 'postgres'] : ['sqlite'];
const NO_WAIT = { timeout: 1 };

interface Case {
  agent?: 'travel';
  /** Makes the release's backend fail for this conversation. */
  trouble?: (id: string) => string;
  /** With the release's worker and client. */
  before: (chat: RemoteConversation) => Promise<unknown>;
  /** With the release's client, once its worker has stopped. */
  between?: (chat: RemoteConversation, toolUseId: string) => Promise<unknown>;
  /** With this build's worker and client. */
  after: (chat: RemoteConversation, toolUseId: string, shop: Deployment) => Promise<unknown>;
}

const amountsPaid = (shop: Deployment, chat: RemoteConversation) => shop.payments(chat.id).map(({ amount }) => amount);

async function outcomeOf(chat: RemoteConversation) {
  await until(async () => (await eventsOf(chat, 'tool_finished')).length > 0);
  await chat.settled();
  return (await eventsOf(chat, 'tool_finished'))[0].outcome;
}

const paidOnce =
  (amount = 40): Case['after'] =>
  async (chat, _toolUseId, shop) => {
    expect(await outcomeOf(chat)).toBe('done');
    expect(amountsPaid(shop, chat)).toEqual([amount]);
  };

/** The release's client sends no roles and no version unless it is given them. */
const decide =
  (details: (chat: RemoteConversation) => object = () => ({})): Case['between'] =>
  async (chat, toolUseId) => {
    const decision = { toolUseId, decision: 'approve', by: 'kim', ...details(chat) } as const;
    expect(await chat.decide(decision, NO_WAIT)).toEqual({ verdict: 'queued' });
  };

async function replyIdOf(chat: RemoteConversation) {
  return `${chat.id}:${(await eventsOf(chat, 'reply'))[0].offset}`;
}

const CASES: Record<string, Case> = {
  'a refund that waits for staff is paid once': {
    before: (chat) => ask(chat, 'refund'),
    async after(chat, toolUseId, shop) {
      expect(await approve(chat, toolUseId)).toEqual({ verdict: 'accepted' });
      expect(await lastReply(chat)).toBe('Done: Paid 40.');
      expect(await approve(chat, toolUseId)).toEqual({ verdict: 'already_decided' });
      expect(amountsPaid(shop, chat)).toEqual([40]);
    },
  },
  'a credit that waits for the customer is paid once': {
    before: (chat) => ask(chat, 'credit'),
    async after(chat, toolUseId, shop) {
      expect(await approve(chat, toolUseId, { by: chat.id, roles: [] })).toEqual({ verdict: 'accepted' });
      await paidOnce()(chat, toolUseId, shop);
    },
  },
  'an unknown outcome is settled by staff, and not paid again': {
    trouble: (id) => id,
    async before(chat) {
      await approve(chat, await ask(chat, 'voucher'));
      expect((await chat.settled()).state).toBe('awaiting_resolution');
    },
    async after(chat, toolUseId, shop) {
      const resolution = { toolUseId, happened: true, by: 'sam' };
      expect(await chat.resolve(resolution, UNTIL_JUDGED)).toEqual({ verdict: 'accepted' });
      await paidOnce()(chat, toolUseId, shop);
    },
  },
  'staff keep a conversation until they hand it back': {
    before: (chat) => chat.reply({ by: 'sam', text: 'Sam here.' }, UNTIL_JUDGED),
    async after(chat) {
      expect(await say(chat, 'Anyone?')).toMatchObject({ state: 'with_human', handoff: { by: 'sam' } });
      expect(await chat.handBack({ by: 'sam' }, UNTIL_JUDGED)).toEqual({ verdict: 'accepted' });
      await chat.settled();
      await say(chat, 'Thanks');
      expect(await lastReply(chat)).toBe('You said: Thanks');
    },
  },
  "an unread approval without roles is still the operator's": {
    before: (chat) => ask(chat, 'refund'),
    between: decide(),
    after: paidOnce(),
  },
  'an unread edit is paid as edited': {
    before: (chat) => ask(chat, 'voucher'),
    between: decide(({ id }) => ({ roles: ['staff'], input: { order: id, amount: 25 } })),
    after: paidOnce(25),
  },
  'an unread rejection pays nothing': {
    before: (chat) => ask(chat, 'refund'),
    between: decide(() => ({ decision: 'reject' })),
    async after(chat, _toolUseId, shop) {
      expect(await outcomeOf(chat)).toBe('rejected');
      expect(amountsPaid(shop, chat)).toEqual([]);
    },
  },
  'an unread message is answered once, and its id stays taken': {
    before: (chat) => say(chat, 'Hello'),
    between: (chat) => chat.send('Still there?', { id: 'second' }),
    async after(chat) {
      await chat.send('Still there?', { id: 'second' });
      await expect(chat.send('Something else', { id: 'second' })).rejects.toThrow(/second/);
      expect(await lastReply(chat)).toBe('You said: Still there?');
      expect(await eventsOf(chat, 'reply')).toHaveLength(2);
    },
  },
  'a notification that was failing is delivered': {
    trouble: (id) => id,
    before: (chat) => say(chat, 'Hello'),
    async after(chat, _toolUseId, shop) {
      const id = await replyIdOf(chat);
      await until(() => shop.notifications().some((heard) => heard.id === id));
    },
  },
  'a half-approved call keeps its approvals': {
    agent: 'travel',
    before: (chat) => ask(chat, 'rebooking').then(() => approveInTurn(chat, chat.id, 'sam')),
    async after(chat, toolUseId, shop) {
      expect(amountsPaid(shop, chat)).toEqual([]);
      await approveInTurn(chat, 'alex');
      await paidOnce()(chat, toolUseId, shop);
    },
  },
  'a call whose terms have changed takes no approval without a version, and is paid when all approve again': {
    agent: 'travel',
    async before(chat) {
      await ask(chat, 'rebooking');
      await chat.updatePrincipal({ fare: 120 }, UNTIL_JUDGED);
      await approveInTurn(chat, chat.id, 'sam', 'alex');
    },
    async after(chat, toolUseId, shop) {
      expect((await chat.status()).pending).toMatchObject([{ step: 1, terms: { fare: 120 } }]);
      expect(await approve(chat, toolUseId, { by: chat.id })).toEqual({ verdict: 'changed' });
      await approveInTurn(chat, chat.id, 'sam', 'alex');
      await paidOnce()(chat, toolUseId, shop);
    },
  },
  'someone who has approved the first step cannot approve the second too': {
    agent: 'travel',
    before: (chat) => ask(chat, 'payout').then(() => approveInTurn(chat, 'sam')),
    async after(chat, toolUseId, shop) {
      await expect(approveInTurn(chat, 'sam')).rejects.toThrow(/already_decided/);
      await approveInTurn(chat, 'kim');
      await paidOnce()(chat, toolUseId, shop);
    },
  },
  "an unread approval without roles or version counts at a manager's later step": {
    agent: 'travel',
    before: (chat) => ask(chat, 'payout').then(() => approveInTurn(chat, 'sam')),
    between: decide(),
    after: paidOnce(),
  },
  'an unread completion ends its job': {
    agent: 'travel',
    before: (chat) => ask(chat, 'parcel'),
    between: (chat, toolUseId) => chat.complete({ toolUseId, result: 'Packed.' }, NO_WAIT),
    after: paidOnce(),
  },
  "the end of a user's workflow reaches its call": {
    agent: 'travel',
    before: (chat) => ask(chat, 'transfer').then(() => until(() => childOfJob(chat))),
    async after(chat, toolUseId) {
      await server.temporal.workflow.getHandle(await childOfJob(chat)).terminate();
      await until(async () => (await eventsOf(chat, 'completion')).length > 0);
      expect((await chat.settled()).pending).toMatchObject([{ kind: 'unknown_outcome', toolUseId }]);
    },
  },
  'a follow-up still waits, and unread news is read': {
    agent: 'travel',
    before: (chat) => chat.inform({ id: 'later', text: 'Check in.', at: new Date(Date.now() + 864e5) }, UNTIL_JUDGED),
    between: (chat) => chat.inform({ text: 'The gate is B7.' }, NO_WAIT),
    async after(chat) {
      await until(async () => (await eventsOf(chat, 'reply')).length > 0);
      expect(await lastReply(chat)).toMatch(/The gate is B7/);
      expect((await chat.status()).followUps).toMatchObject([{ id: 'later' }]);
    },
  },
  'a delivery that was failing reaches its member': {
    agent: 'travel',
    trouble: (id) => `crm for ${id}`,
    before: (chat) => say(chat, 'Hello'),
    async after(chat, _toolUseId, shop) {
      const id = await replyIdOf(chat);
      await until(() => shop.crm().some((heard) => heard.id === id));
    },
  },
};

let server: TestServer;
let folder: string;
beforeAll(async () => {
  folder = mkdtempSync(join(tmpdir(), 'holdline-'));
  server = await startTestServer({ skipTime: false });
});
afterAll(async () => {
  await server.stop();
  rmSync(folder, { recursive: true });
});

/** The id of the workflow that the conversation's `workflowTool` has started, if it has. */
async function childOfJob(chat: RemoteConversation) {
  const { workflow } = server.temporal;
  const query = `WorkflowType = "job" AND WorkflowId STARTS_WITH "${(await chat.export()).workflowId}."`;
  for await (const { workflowId } of workflow.list({ query }))
    return (await workflow.getHandle(workflowId).describe()).raw.pendingChildren[0]?.workflowId;
}

const UPGRADES = RELEASES.flatMap((commit) => STORES.map((store) => ({ commit, store })));

describe.each(UPGRADES)('after an upgrade from $commit on $store', ({ commit, store }) => {
  const cases = Object.entries(CASES)
    .filter(([, { agent }]) => !agent || commit !== FIRST_RELEASE)
    .map(([name, one]) => ({ ...one, name, id: randomUUID() }));
  const lastCallOf = async (chat: RemoteConversation) => (await eventsOf(chat, 'tool_called')).at(-1)?.toolUseId;
  let shop: Deployment;
  let client: RemoteClient;

  beforeAll(async () => {
    const release = await buildRelease(commit);
    const databaseUrl = await newDatabase(folder, store);
    shop = await startDeployment({ address: server.address, databaseUrl, taskQueue: randomUUID() });
    const troubles = cases.filter(({ trouble }) => trouble).map(({ trouble, id }) => [trouble(id), 'throws']);
    const [oldWorker, oldClient] = await Promise.all([
      shop.startWorker(release, Object.fromEntries(troubles)),
      shop.connect(release),
    ]);
    const begin = async ({ id, agent = 'shop', before }) => before(await open(oldClient, id, { agent }));
    // Those in trouble go last, since the pauses between their notifications' attempts grow.
    await Promise.all(cases.filter(({ trouble }) => !trouble).map(begin));
    await Promise.all(cases.filter(({ trouble }) => trouble).map(begin));
    await oldWorker.stop();

    for (const { id, between } of cases) {
      const chat = oldClient.conversation(id);
      await between?.(chat, await lastCallOf(chat));
    }
    await shop.stopProcesses();

    [, client] = await Promise.all([shop.startWorker(THIS_BUILD), shop.connect(THIS_BUILD)]);
  });
  afterEach(() => expect(shop.claude.problems.splice(0)).toEqual([]));
  afterAll(() => shop.stop());

  test.each(cases.map((one) => [one.name, one] as const))('%s', async (_name, { id, after }) => {
    const chat = client.conversation(id);
    await after(chat, await lastCallOf(chat), shop);
  });

  test("the release's worker refuses the store", async () => {
    await expect(shop.startWorker(await buildRelease(commit))).rejects.toThrow(/newer/);
  });
});
