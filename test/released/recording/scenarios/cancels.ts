import { call, reply, replyWithCall, type Scenario, type Scenarios } from '../scenario';

const behindUnknownOutcome: Scenario['play'] = async (t) => {
  t.backend.fail('email.run');
  await t.say('Both', reply(call('email', 'a'), call('refund', 'b'), call('credit', 'c')));
  await t.approve('b');
  await t.workflow.cancel();
  await t.runs.until((events) => events.some(({ input }) => input?.batch?.snapshot?.closed));
  await t.runs.untilQuiet();
  await t.chat.resolve({ toolUseId: 'a', happened: true, by: 'sam' });
};

/** A cancel that meets a running activity is among the races. */
export const cancels: Scenarios = {
  'cancel-when-idle': {
    async play(t) {
      await t.say('Hello');
      await t.workflow.cancel();
      await t.runs.untilEnded();
      await t.chat.takeOver({ by: 'sam' });
    },
  },
  'message-after-a-cancel': {
    async play(t) {
      await t.say('Hello');
      await t.workflow.cancel();
      await t.runs.untilEnded();
      await t.withoutWorker(async () => {
        await t.chat.upgrade();
        await t.workflow.signal('message', { id: 'late', text: 'Hello?' });
      });
    },
  },
  'cancel-before-the-first-task': {
    async play(t) {
      await t.terminate();
      await t.withoutWorker(async () => {
        await t.chat.send('Hello');
        await t.workflow.cancel();
      });
    },
  },
  'cancel-in-the-task-of-an-approval': {
    async play(t) {
      await t.say('Refund', reply(call('refund', 'a'), call('refund', 'b'), call('refund', 'c')));
      await t.withoutWorker(async () => {
        await t.workflow.cancel();
        await t.workflow.signal('approval', { toolUseId: 'b', decision: 'approve', by: 'sam' });
      });
    },
  },
  'cancel-while-with-staff': {
    async play(t) {
      await t.say('Refund', replyWithCall('refund', 'a'));
      await t.signal('takeover', { by: 'sam' });
      await t.workflow.cancel();
    },
  },
  'cancel-with-an-approved-write-behind-an-unknown-outcome': { play: behindUnknownOutcome },
  'cancel-with-an-approved-write-behind-an-unknown-outcome-notified': { notifies: true, play: behindUnknownOutcome },
};
