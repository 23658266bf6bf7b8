import { once } from 'node:events';
import { createServer } from 'node:http';
import { reply, toolUse } from 'holdline/testing';
import { attachedStore } from '../../../store/attached-store';
import { eventsOf, useDeployments } from '../../support/deployments';
import { labelsOf, refusal, textOf } from '../../support/fake-slack';
import { agentWith, eventually, latch, ofType, refundTool, resultsIn, useTemporal } from '../../support/harness';
import { useProcesses } from '../../support/processes';
import { useSlack } from '../../support/slack-app';
import { press, signed, submit } from '../../support/slack-clicks';

const temporal = useTemporal({ skipTime: false });
const deploy = useDeployments(temporal, useProcesses());
const app = useSlack();
const asks = () => reply(toolUse('refund', { order: '1042', amount: 400 }, 'a'));
const decisionsOf = async ({ chat }) => ofType(await eventsOf(chat), 'decision');

async function asked(rules = {}, { fixtures = [asks(), reply('Noted.')], principal = { id: 'ada' } } = {}) {
  const refund = refundTool(rules);
  const t = await temporal.start({ tools: [refund], notify: app.cards({ channel: () => 'C1' }) }, fixtures, {
    principal,
  });
  await t.say('Refund');
  return { t, refund, card: await app.card('Approval needed'), ...app.receiver(t.client) };
}

test('a click approves as the person that it maps to, and counts once however often it comes', async () => {
  const { t, refund, card, send, click } = await asked();
  const payload = press(card, 'Approve', 'UKIM');
  expect((await send(payload)).status).toBe(200);
  expect(textOf(await app.card('Done'))).toContain('Approved by Kim Lee.');
  expect((await send(payload)).status).toBe(200);
  expect(await decisionsOf(t)).toMatchObject([{ by: 'kim', roles: ['staff'], verdict: 'accepted' }]);

  await click(card, 'Approve', 'USAM');
  await app.note('USAM', 'already been decided');
  expect((await t.settled()).reply).toBe('Noted.');
  expect(refund.runs).toHaveLength(1);
  // On a busy machine Kim may hear that her answer is slow, and nothing else.
  expect(app.slack.notes.filter((note) => !/is saved|not saved yet/.test(textOf(note)))).toHaveLength(1);
  expect(app.errors).toEqual([]);
});

test('Reject asks for a reason, which Claude reads', async () => {
  const { t, refund, card, send, click } = await asked();
  await click(card, 'Reject', 'USAM');
  const modal = await eventually(() => app.slack.modals[0]);
  expect(await decisionsOf(t)).toEqual([]);

  expect(await (await send(submit(modal, 'No', 'USTRANGER'))).json()).toMatchObject({ response_action: 'errors' });
  await send(submit(modal, 'Outside the 30 days', 'USAM'));
  await app.card('Rejected by sam.\nReason: Outside the 30 days');
  await t.settled();

  expect(JSON.stringify(resultsIn(t.requests[1]))).toContain('Outside the 30 days');
  expect(refund.runs).toEqual([]);
});

test('a stale card or modal decides nothing about terms that it did not show', async () => {
  const fare = { usd: 40 };
  const { t, refund, card, send, click } = await asked({ approval: { from: 'staff', terms: () => ({ ...fare }) } });
  await click(card, 'Reject', 'UKIM');
  const modal = await eventually(() => app.slack.modals[0]);
  fare.usd = 900;
  await click(card, 'Approve', 'USAM');
  const fresh = await app.card('usd: 900');
  expect(textOf(fresh)).toContain('The terms have changed');

  await click(card, 'Approve', 'UMAX');
  await app.note('UMAX', 'has changed since it was shown');
  expect(await (await send(submit(modal, 'Too cheap', 'UKIM'))).text()).toContain('has changed since it was shown');
  expect(await decisionsOf(t)).toHaveLength(1);

  await click(fresh, 'Approve', 'UMAX');
  await app.card('Done');
  await t.settled();
  expect(refund.runs).toHaveLength(1);
});

test('the card of a plain request cannot approve an edit that has come since', async () => {
  const { t, card, click } = await asked({}, { fixtures: [asks()] });
  await t.deploy(agentWith({ tools: [refundTool({ approval: { from: 'staff', count: 2 } })], notify: app.cards() }));
  await t.decide('approve', { by: 'kim', roles: ['staff'], input: { order: '1042', amount: 500 } });

  await click(card, 'Approve', 'UMAX');
  await app.note('UMAX', 'has changed since it was shown');
  expect((await t.chat.status()).pending).toMatchObject([{ version: 2, steps: [{ approvedBy: ['kim'] }] }]);
});

test('whoever may not decide is refused and told', async () => {
  const principal = { id: 'ada', tenant: 'acme' };
  const { t, card } = await asked({ approval: { from: 'staff', role: 'manager' } }, { fixtures: [asks()], principal });
  const roles = ['staff', 'manager'];
  const cases = {
    UUNMAPPED: [undefined, 'not linked to a member of staff'],
    UNOROLES: [{ id: 'sam' }, 'Something went wrong'],
    UNOTSTAFF: [{ id: 'sam', roles: [] }, 'Only staff may decide'],
    UJUNIOR: [{ id: 'sam', roles: ['staff'], tenant: 'acme' }, 'It needs the role "manager"'],
    UCUSTOMER: [{ id: 'ada', roles, tenant: 'acme' }, 'their own conversation'],
    URIVAL: [{ id: 'eve', roles, tenant: 'rival' }, "another tenant's"],
  };
  const { click } = app.receiver(t.client, { identify: ({ id }) => cases[id][0] });
  for (const [user, [, words]] of Object.entries(cases)) {
    expect((await click(card, 'Approve', user)).status).toBe(200);
    await app.note(user, words);
  }
  await click(card, 'Reject', 'UUNMAPPED');

  expect(app.slack.modals).toEqual([]);
  expect(await decisionsOf(t)).toMatchObject([{ by: 'sam', verdict: 'not_allowed' }]);
  expect(app.errors).toMatchObject([{ message: expect.stringContaining('roles') }]);

  app.slack.intercept = () => refusal('user_not_in_channel');
  expect((await click(card, 'Approve', 'UUNMAPPED')).status).toBe(503);
});

test("staff of no tenant cannot decide for a tenant's customer, unless tenants are turned off", async () => {
  const { client, work } = await deploy();
  const respond = ({ messages }) => (messages.length === 1 ? asks() : reply('Noted.'));
  await work({ tools: [refundTool()], notify: app.cards({ channel: () => 'C1' }) }, { respond });
  const chat = await client.start({ agent: 'support', principal: { id: 'ada' }, tenant: 'acme' });
  await chat.send('Refund');
  const card = await app.card('Approval needed');

  await app.receiver(client).click(card, 'Approve', 'USAM');
  await app.note('USAM', "another tenant's");
  await app.receiver(client, { tenants: false }).click(card, 'Approve', 'UMAX');
  expect(textOf(await app.card('Done'))).toContain('Approved by max.');
});

test("each tenant's cards go to its own channel and to no fixed one, and an erasure removes what the store knows of them", async () => {
  const notify = [app.cards({ channel: ({ tenant }) => ({ acme: 'CACME' })[tenant] }), app.cards()];
  const t = await temporal.start({ tools: [refundTool()], notify }, [], { respond: asks });
  const chats = [];
  for (const tenant of ['other', 'acme']) {
    const chat = await t.client.start({ agent: 'support', principal: { id: 'ada' }, tenant });
    await chat.send('Refund');
    await chat.settled();
    chats.push(chat);
  }
  const { db } = attachedStore(t.client);
  const refusals = db.selectFrom('holdline_deliveries').select('error').where('error', 'like', '%tenant "other"%');
  await eventually(async () => app.slack.messages.length > 1 || (await refusals.executeTakeFirst()));
  const { ts } = await app.card('tenant acme');
  const slackCards = await eventually(async () => (await chats[1].export()).slackCards);
  expect(slackCards).toEqual([{ channel: 'CACME', ts }]);
  expect(app.slack.messages).toHaveLength(1);

  await t.client.erase({ conversationId: chats[1].id, by: 'dpo' });
  expect(await db.selectFrom('holdline_slack_cards').selectAll().execute()).toEqual([]);
});

test('only a request that Slack has signed within five minutes is read', async () => {
  const { t, card, receiver } = await asked({}, { fixtures: [asks()] });
  const server = createServer(receiver.listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const statusOf = async (request) => (await fetch(`http://127.0.0.1:${server.address().port}`, request)).status;
  const payload = press(card, 'Approve', 'USAM');
  const good = signed(payload);
  try {
    expect(await statusOf(signed(payload, { secret: 'another' }))).toBe(401);
    expect(await statusOf(signed(payload, { at: Date.now() - 310_000 }))).toBe(401);
    expect(await statusOf(signed(payload, { at: Date.now() + 310_000 }))).toBe(401);
    expect(await statusOf({ ...good, body: good.body.replace('USAM', 'UMAX') })).toBe(401);
    expect(await statusOf({ ...good, headers: {} })).toBe(401);
    expect(await statusOf({})).toBe(405);
    expect(await statusOf(signed('x'.repeat(600_000)))).toBe(413);
    expect(await statusOf(signed('payload={'))).toBe(400);
    expect(await statusOf(signed(press(card, 'Open at the desk', 'USAM')))).toBe(200);
    expect(await decisionsOf(t)).toEqual([]);

    expect(await statusOf(signed(press(card, 'Reject', 'USAM')))).toBe(200);
    await eventually(() => app.slack.modals[0]);
  } finally {
    server.close().closeAllConnections();
  }
});

test('a click is acknowledged in time while the mapping is slow, and still counts', async () => {
  const { t, card } = await asked();
  const directory = latch();
  const { click } = app.receiver(t.client, { identify: () => directory.opened });

  const began = Date.now();
  const responses = await Promise.all([click(card, 'Approve', 'USAM'), click(card, 'Reject', 'UKIM')]);
  expect(Date.now() - began).toBeLessThan(3_000);
  expect(responses).toMatchObject([{ status: 200 }, { status: 200 }]);
  expect(app.slack.modals).toHaveLength(1);
  await app.note('USAM', 'not saved yet');

  directory.open({ id: 'sam', roles: ['staff'] });
  await app.card('Done');
  await t.settled();
});

test('clicks are kept while no worker runs, and the next worker acts on one and tells of the other', async () => {
  const { client, work, open } = await deploy();
  const refund = refundTool();
  const respond = ({ messages }) => (messages.length === 1 ? asks() : reply('Noted.'));
  const startWorker = () => work({ tools: [refund], notify: app.cards() }, { respond });
  const worker = await startWorker();
  await (await open()).send('Refund');
  const card = await app.card('Approval needed');
  await worker.stop();

  const { click } = app.receiver(client);
  const began = Date.now();
  expect((await click(card, 'Approve', 'USAM')).status).toBe(200);
  expect(Date.now() - began).toBeLessThan(3_000);
  await app.note('USAM', 'Your answer is saved');
  await app.card('An approval from sam is saved');
  await click(card, 'Approve', 'UMAX');
  await app.note('UMAX', 'Your answer is saved');

  await startWorker();
  expect(labelsOf(await app.card('Done'))).toEqual(['Open at the desk']);
  await app.note('UMAX', 'already been decided');
  expect(refund.runs).toHaveLength(1);
});

test.each([
  [{ signingSecret: '' }, 'SLACK_SIGNING_SECRET'],
  [{ identify: undefined }, 'identify'],
  [{}, 'await connect()'],
])('slackReceiver refuses bad options at once (%#)', (options, words) => {
  expect(() => app.receiver({}, options)).toThrow(words);
});
