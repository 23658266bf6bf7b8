import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { WebClient } from '@slack/web-api';
import { reply, toolUse } from 'holdline/testing';
import manifest from '../../../channels/slack/manifest.json';
import { attachedStore, attachStore } from '../../../store/attached-store';
import { freePort } from '../../../worker/ports';
import { labelsOf, rateLimited, refusal, textOf } from '../../support/fake-slack';
import { latch, ofType, refundTool, useTemporal } from '../../support/harness';
import { useSlack } from '../../support/slack-app';
import { press } from '../../support/slack-clicks';

const { start } = useTemporal();
const app = useSlack();

/** A request that waits, and a way to deliver its event as any worker does, at a moment of the test's choosing. */
async function asked(order = '1042', fixtures = []) {
  const t = await start({ tools: [refundTool()] }, [reply(toolUse('refund', { order }, 'a')), ...fixtures]);
  const [event] = ofType((await t.say('Refund')).events, 'approval_requested');
  const notification = { id: 'n', conversationId: t.chat.id, principal: { id: 'ada' }, event };
  return { t, deliver: (cards = app.cards()) => cards(attachStore({ ...notification }, attachedStore(t.client))) };
}

/** Has `answer` stand in for the next call of a method. */
function onNext(method, answer) {
  const before = app.slack.intercept;
  app.slack.intercept = (call, act) => {
    if (call.method !== method) return before(call, act);
    app.slack.intercept = before;
    return answer(act);
  };
}

const loseAnswer = (act) => (act(), new Response('Bad gateway', { status: 502 }));

test('workers that deliver one event at once, and again later, post one card', async () => {
  const { deliver } = await asked();
  await Promise.all([deliver(), deliver(), deliver()]);
  await deliver();

  expect(app.slack.calls).toMatchObject([{ method: 'chat.postMessage' }]);
});

test('a card that is decided while its post is under way ends up true', async () => {
  const { t, deliver } = await asked('1042', [reply('Noted.')]);
  const [arrived, answer] = [latch(), latch()];
  onNext('chat.postMessage', (act) => (arrived.open(), answer.opened.then(act)));
  const posting = deliver();
  await arrived.opened;
  await t.decide('approve');
  answer.open();
  await posting;

  expect(app.slack.messages).toMatchObject([{ text: 'Done' }]);
});

test.each([
  ['is lost', loseAnswer],
  ['is a fault', (act) => (act(), refusal('internal_error'))],
])('a post whose answer %s is found in the channel, and not posted again', async (_how, answer) => {
  const { deliver } = await asked();
  onNext('chat.postMessage', answer);
  await expect(deliver()).rejects.toThrow();
  const web = new WebClient(app.slack.options.token, { slackApiUrl: app.slack.options.apiUrl });
  for (const text of ['one', 'two', 'three']) await web.chat.postMessage({ channel: 'C1', text });
  await deliver();

  expect(app.slack.cards().map(({ text }) => text)).toEqual(['Approval needed', 'one', 'two', 'three']);
});

test('an app that may not read the channel posts again, and a click retires the copy', async () => {
  const { t, deliver } = await asked('1042', [reply('Noted.')]);
  onNext('chat.postMessage', loseAnswer);
  await expect(deliver()).rejects.toThrow();
  onNext('conversations.history', () => refusal('missing_scope'));
  await deliver();

  await app.receiver(t.client).click(app.slack.cards()[0], 'Approve', 'USAM');
  expect(labelsOf(await app.card('posted twice'))).toEqual([]);
  await t.settled();
});

test('no call is made before Retry-After, by any worker', async () => {
  const { deliver } = await asked();
  onNext('chat.postMessage', () => rateLimited(1));
  await Promise.all([deliver(), deliver()]);

  const [first, second, ...others] = app.slack.calls;
  expect(second.at - first.at).toBeGreaterThanOrEqual(1_000);
  expect(others).toEqual([]);
  expect(app.slack.cards()).toHaveLength(1);
});

test('a Retry-After that outlasts an attempt fails it, and holds back other cards too', async () => {
  const [one, other] = [await asked(), await asked()];
  const cards = app.cards();
  onNext('chat.postMessage', () => rateLimited(600));
  await expect(one.deliver(cards)).rejects.toThrow('takes no chat.postMessage before');
  await expect(other.deliver(cards)).rejects.toThrow('takes no chat.postMessage before');
  await expect(one.deliver()).rejects.toThrow('rate limit');

  expect(app.slack.calls).toHaveLength(1);
});

test('a wrong channel is explained and can be put right, and a deleted card comes back with its next change', async () => {
  const { t, deliver } = await asked('1042', [reply('Noted.')]);
  onNext('chat.postMessage', () => refusal('not_in_channel'));
  await expect(deliver()).rejects.toThrow('chat.postMessage in C1: not_in_channel. Invite the app');
  await deliver(app.cards({ channel: 'C2' }));
  expect(app.slack.messages.splice(0)).toMatchObject([{ channel: 'C2' }]);

  await t.decide('reject');
  await deliver(app.cards({ channel: 'C2' }));
  expect(app.slack.messages).toMatchObject([{ channel: 'C2', text: 'Rejected' }]);
});

test('a card that Slack finds too long is shortened, and has no Approve', async () => {
  const { deliver } = await asked('x'.repeat(2_000));
  onNext('chat.postMessage', () => refusal('msg_blocks_too_long'));
  await deliver();

  expect(app.slack.cards().map(labelsOf)).toEqual([['Reject…', 'Open at the desk']]);
});

test("every method works against an independent fake, with the manifest's scopes alone", async () => {
  const [port, token, channel, user] = [await freePort(), 'xoxb-emulated', 'C000000001', 'U000000001'];
  const seed = { slack: { strict_scopes: true, tokens: [{ token, scopes: manifest.oauth_config.scopes.bot }] } };
  const child = fork(join(__dirname, '../../support/emulated-slack.mjs'), [JSON.stringify({ port, seed })]);
  try {
    await once(child, 'message');
    const web = new WebClient(token, { slackApiUrl: `http://127.0.0.1:${port}/api/` });
    const answers = [];
    app.slack.intercept = async ({ method, args }) => {
      const answer = await web.apiCall(method, args).catch((error) => error.data);
      answers.push([method, answer.error ?? 'ok']);
      return Response.json(answer);
    };
    const relay = app.slack.intercept;
    onNext('chat.postMessage', async () => (await relay(app.slack.calls.at(-1)), refusal('fatal_error')));
    const { t, deliver } = await asked('1042', [reply('Noted.')]);
    const cards = app.cards({ channel });
    const history = async () => (await web.conversations.history({ channel })).messages;
    await expect(deliver(cards)).rejects.toThrow('fatal_error');
    await deliver(cards);

    const card = { ...(await history())[0], channel };
    const { trigger_id } = await web.apiCall('views.generateTriggerId', { user_id: user });
    const { send, click } = app.receiver(t.client, { identify: () => ({ id: 'sam', roles: ['staff'] }) });
    await send({ ...press(card, 'Reject', user), trigger_id });
    await app.receiver(t.client).click(card, 'Approve', user);
    await click(card, 'Approve', user);
    await app.idle();
    await t.settled();
    await deliver(cards);

    expect((await history()).map(textOf)).toEqual([expect.stringMatching(/^Done.*Approved by sam\./s)]);
    expect([...new Set(answers.map(String))].sort()).toEqual([
      'chat.postEphemeral,ok',
      'chat.postMessage,ok',
      'chat.update,ok',
      'conversations.history,ok',
      'views.open,ok',
    ]);
  } finally {
    child.kill();
  }
});
