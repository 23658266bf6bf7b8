import { randomUUID } from 'node:crypto';
import type { Recording } from '../recording';
import { call, reply, replyWithCall, type Scenarios } from '../scenario';

/** Resets to the first workflow task that ended after `eventId`. With `dropsSignals`, later signals are forgotten. */
async function resetAfter(t: Recording, eventId: number, { dropsSignals = false } = {}) {
  const { events } = await t.workflow.fetchHistory();
  const task = events.slice(eventId).find((event) => event.workflowTaskCompletedEventAttributes);
  await t.runs.keepNewest();
  await t.server.temporal.workflowService.resetWorkflowExecution({
    namespace: 'default',
    workflowExecution: { workflowId: t.chat.workflowId },
    workflowTaskFinishEventId: task.eventId,
    resetReapplyExcludeTypes: dropsSignals ? [1] : [],
    requestId: randomUUID(),
  });
  await t.runs.untilQuiet();
}

/** Runs that take over from one that was terminated, went dormant or was reset. */
export const restores: Scenarios = {
  'wake-from-dormant': {
    agent: { idleTimeout: 3_000 },
    notifies: true,
    async play(t) {
      await t.chat.send('Hello', { id: 'first' });
      await t.runs.untilEnded();
      await t.say('Refund', replyWithCall('refund', 'a'));
      await t.signal('message', { id: 'first', text: 'Hello' });
      await t.approve('a');
      await t.runs.untilEnded();
      await t.chat.upgrade();
      await t.runs.untilEnded();
    },
  },
  'terminate-with-open-calls': {
    encrypted: true,
    async play(t) {
      t.backend.fail('email.run');
      await t.say('All', reply(call('email', 'a'), call('refund', 'b'), call('refund', 'c'), call('credit', 'd')));
      await t.approve('b');
      await t.terminate();
      await t.say('Hello?');
      await t.signal('resolution', { toolUseId: 'a', happened: true, by: 'sam' });
    },
  },
  'terminate-with-signals-unread': {
    async play(t) {
      await t.say('Refund', replyWithCall('refund', 'a'));
      await t.withoutWorker(async () => {
        await t.chat.send('Any news?');
        await t.chat.decide({ toolUseId: 'a', decision: 'approve', by: 'sam' }, { timeout: 1 });
        await t.chat.reply({ by: 'sam', text: 'Sam here.' }, { timeout: 1 });
        await t.terminate();
        await t.chat.handBack({ by: 'sam' }, { timeout: 1 });
        await t.workflow.signal('no_such_signal');
        await t.chat.send('Hello?');
        await t.chat.upgrade();
        await t.chat.send('Anyone?');
      });
    },
  },
  'reset-and-reject-a-paid-refund': {
    async play(t) {
      await t.say('Refund', replyWithCall('refund', 'a'));
      const waiting = await t.runs.untilQuiet();
      await t.approve('a');
      await resetAfter(t, waiting.findLast(({ type }) => type === 'workflowTaskStarted').id, { dropsSignals: true });
      await t.approve('a', { decision: 'reject' });
      await t.say('Again', reply({ ...call('refund', 'a'), id: 'b' }));
      await t.approve('b');
    },
  },
  'reset-before-a-write': {
    notifies: true,
    async play(t) {
      await t.say('Hello');
      const before = await t.runs.untilQuiet();
      await t.say('Credit', replyWithCall('credit', 'a'));
      await t.signal('upgrade');
      t.script(reply({ ...call('credit', 'a'), id: 'b' }));
      await resetAfter(t, before.length);
      await t.say('Thanks');
    },
  },
  'reset-before-a-lost-write': {
    async play(t) {
      const before = await t.runs.untilQuiet();
      t.backend.fail('email.run');
      await t.say('Email me', replyWithCall('email', 'a'));
      t.script(reply({ ...call('email', 'a'), id: 'b' }));
      await resetAfter(t, before.length);
      await t.signal('resolution', { toolUseId: 'b', happened: true, by: 'sam' });
    },
  },
};
