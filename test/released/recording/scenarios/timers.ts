import type { Recording } from '../recording';
import { call, reply, replyWithCall, toolUse, untilSaved, type Scenario, type Scenarios } from '../scenario';

const DAY = 86_400_000;
const briefApproval = { refund: { approval: { from: 'staff', remindAfter: 2_000, expiresAfter: 5_000 } } };

async function skip(t: Recording, milliseconds: number) {
  await t.runs.untilQuiet();
  await t.server.skip(milliseconds);
  await t.runs.untilQuiet();
}

const untilTimerFires = (t: Recording) => t.runs.until((events) => events.some(({ type }) => type === 'timerFired'));
const untilExpired = (t: Recording) => untilSaved(t, ({ outcome }) => outcome === 'expired');

/** A write is lost, and when its timeout has passed, `reconcile` gives `finding`. */
const recheck = (finding?: object): Scenario => ({
  tools: { email: { timeout: 4_000 } },
  notifies: true,
  async play(t) {
    t.backend.fail('email.run');
    t.backend.answer('email.reconcile', undefined);
    t.backend.answer('email.reconcile', finding);
    await t.say('Email me', reply(call('email', 'a'), call('credit', 'b')));
    await t.runs.until((events) => events.some(({ input }) => input?.timeoutPassed));
    await t.runs.untilQuiet();
    await t.signal('resolution', { toolUseId: 'a', happened: false, by: 'sam' });
  },
});

export const timers: Scenarios = {
  'days-of-waiting': {
    skipsTime: true,
    notifies: true,
    tools: { refund: { approval: { from: 'staff', remindAfter: '1 day' } } },
    async play(t) {
      await t.say('Hello');
      await skip(t, DAY / 2);
      await t.say('Refund', replyWithCall('refund', 'a'));
      await skip(t, DAY);
      await t.say('Another', replyWithCall('refund', 'b'));
      await skip(t, 2.5 * DAY);
      await t.approve('a');
      await t.signal('takeover', { by: 'sam' });
      await skip(t, DAY);
      await skip(t, 2 * DAY);
      await t.runs.untilEnded();
      await t.chat.handBack({ by: 'sam' });
      await t.say('I am back');
    },
  },
  'idle-timer-fires-too-soon': {
    skipsTime: true,
    async play(t) {
      await t.say('Hello');
      for (const text of ['Later', 'Later still']) {
        await skip(t, 0.7 * DAY);
        await t.say(text);
      }
      await skip(t, 0.7 * DAY);
      await t.signal('upgrade');
      await skip(t, 0.5 * DAY);
      await t.runs.untilEnded();
    },
  },
  'reminder-then-expiry': {
    tools: briefApproval,
    notifies: true,
    async play(t) {
      await t.say('Refund', reply(call('refund', 'a'), call('refund', 'b'), call('credit', 'c')));
      await untilExpired(t);
    },
  },
  'expiry-while-claude-answers': {
    tools: briefApproval,
    async play(t) {
      await t.say('Refund', replyWithCall('refund', 'a'));
      const claude = t.holdClaude(reply('Still waiting.'));
      await t.chat.send('Any news?');
      await untilExpired(t);
      claude.release();
    },
  },
  'expiry-behind-a-slow-edit': {
    tools: { refund: { approval: { from: 'staff', expiresAfter: 8_000 } } },
    async play(t) {
      await t.say('Refund', reply(call('refund', 'a'), call('refund', 'b')));
      const check = t.backend.hold('refund.check');
      await t.workflow.signal('approval', { toolUseId: 'a', decision: 'approve', by: 'sam', input: { order: 'a' } });
      await untilTimerFires(t);
      await t.runs.untilRead();
      check.release();
    },
  },
  'decision-in-the-task-of-its-expiry': {
    tools: { refund: { approval: { from: 'staff', expiresAfter: 8_000 } } },
    async play(t) {
      await t.say('Refund', reply(call('refund', 'a'), call('refund', 'b')));
      await t.runs.untilQuiet();
      await t.withoutWorker(async () => {
        await untilTimerFires(t);
        await t.workflow.signal('approval', { toolUseId: 'a', decision: 'approve', by: 'sam' });
      });
    },
  },
  'message-in-the-task-of-the-idle-timer': {
    agent: { idleTimeout: 8_000 },
    async play(t) {
      await t.say('Hello');
      await t.runs.untilQuiet();
      await t.withoutWorker(async () => {
        await untilTimerFires(t);
        await t.chat.send('Still there?');
      });
      await t.runs.untilEnded();
    },
  },
  'reminder-of-a-handoff': {
    agent: { handoffReminder: 2_000 },
    notifies: true,
    async play(t) {
      await t.say('A person, please', reply(toolUse('hand_over_to_staff', { reason: 'Asked for a person.' })));
      await untilSaved(t, ({ type }) => type === 'handoff_reminder');
      await t.signal('takeover', { by: 'sam' });
    },
  },
  'recheck-finds-nothing': recheck(),
  'recheck-finds-it-happened': recheck({ happened: true }),
  'recheck-finds-it-did-not-happen': recheck({ happened: false }),
};
