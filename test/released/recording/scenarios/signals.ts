import { RawValue } from '@temporalio/common';
import { call, reply, replyWithCall, type Scenario, type Scenarios } from '../scenario';

/** A well-formed payload for each signal but `close`, in an order in which all that name something open are accepted. */
const PAYLOADS = {
  upgrade: {},
  budget: { by: 'sam', budget: { roundsPerTurn: 20 } },
  approval: { toolUseId: 'a', decision: 'approve', by: 'sam' },
  withdrawal: { toolUseId: 'b' },
  resolution: { toolUseId: 'c', happened: true, by: 'sam' },
  takeover: { by: 'sam' },
  staff_message: { by: 'sam', text: 'Sam here.' },
  message: { id: 'hello', text: 'Hello' },
  handback: { by: 'sam' },
  inform: { text: 'It has shipped.' },
  follow_up_cancellation: { followUpId: 'none' },
  principal_update: { attributes: { tier: 'gold' } },
  completion: { toolUseId: 'none', result: 'Packed.' },
  rating: { score: 4 },
  interrupt: {},
};

/** Leaves `a` and `b` waiting for staff, and `c` with an unknown outcome. */
async function openCalls(t) {
  t.backend.fail('email.run');
  await t.say('Email me', replyWithCall('email', 'c'));
  await t.say('Refund', reply(call('refund', 'a'), call('refund', 'b')));
}

async function sendEach(t, changes: object) {
  for (const [name, payload] of Object.entries(PAYLOADS)) await t.signal(name, { ...payload, ...changes });
}

const reuseIds: Scenario['play'] = async (t) => {
  await t.say('Refund', reply(call('refund', 'a'), call('refund', 'b')));
  await t.approve('a', { id: 'ticket-7' });
  await t.runs.snapshot('id-used');
  await t.approve('b', { id: 'ticket-7' });
  await t.approve('b', { id: 'ticket-7', decision: 'reject' });
  await t.runs.snapshot('id-used-again');
  for (const text of ['One', 'Two']) {
    await t.signal('message', { id: 'same', text });
    await t.signal('inform', { id: 'same', text });
  }
  await t.approve('b');
};

const undecodable = () =>
  RawValue.fromPayload({ metadata: { encoding: Buffer.from('json/plain') }, data: Buffer.from('{"by": ') });

export const signals: Scenarios = {
  'every-signal-twice': {
    async play(t) {
      await openCalls(t);
      await sendEach(t, { id: 'same' });
      await sendEach(t, { id: 'same' });
      await sendEach(t, { id: 'other' });
    },
  },
  'ids-that-come-again-with-other-payloads': { play: reuseIds },
  'ids-that-come-again-in-a-renewed-run': { worker: { historyLimit: 20 }, play: reuseIds },
  'id-that-comes-again-in-the-same-task': {
    async play(t) {
      await t.say('Refund', reply(call('refund', 'a'), call('refund', 'b')));
      await t.withoutWorker(async () => {
        for (const toolUseId of ['a', 'b'])
          await t.workflow.signal('approval', { ...PAYLOADS.approval, toolUseId, id: 'ticket-7' });
        for (const text of ['One', 'Two']) await t.workflow.signal('message', { id: 'same', text });
      });
    },
  },
  'id-that-comes-again-in-a-restored-run': {
    async play(t) {
      await t.say('Refund', replyWithCall('refund', 'a'));
      await t.approve('a', { id: 'ticket-7' });
      await t.terminate();
      await t.say('Another', replyWithCall('refund', 'b'));
      await t.approve('b', { id: 'ticket-7' });
      await t.approve('b');
    },
  },
  'every-signal-without-an-id': {
    notifies: true,
    async play(t) {
      await openCalls(t);
      await sendEach(t, {});
      await t.signal('interrupt');
      await t.signal('upgrade');
    },
  },
  'every-signal-in-one-task': {
    async play(t) {
      await openCalls(t);
      await t.withoutWorker(async () => {
        for (const [name, payload] of Object.entries(PAYLOADS)) await t.workflow.signal(name, payload);
      });
    },
  },
  'every-signal-malformed': {
    async play(t) {
      await openCalls(t);
      await t.signal('no_such_signal', { id: 'unknown' });
      await sendEach(t, { misspelt: true });
      for (const payload of ['text', null, [], undecodable()]) await t.signal('approval', payload);
      await t.signal('interrupt', undecodable());
      await t.signal('message', { text: 'No id' });
      await t.signal('message', { id: 'long', text: 'x'.repeat(20_001) });
      await t.approve('a');
    },
  },
  'every-signal-when-closed': {
    notifies: true,
    async play(t) {
      await openCalls(t);
      await t.runs.untilQuiet();
      // The run stays open until its notification is through.
      const notification = t.backend.hold('notify');
      await t.workflow.cancel();
      await notification.reached;
      for (const [name, payload] of Object.entries(PAYLOADS)) {
        await t.workflow.signal(name, payload);
        await t.runs.untilRead();
      }
      notification.release();
    },
  },
  'refused-signals': {
    async play(t) {
      await openCalls(t);
      for (const [name, payload] of Object.entries(PAYLOADS)) {
        if ('by' in payload) await t.signal(name, { ...payload, by: 'ada' });
        if ('toolUseId' in payload) await t.signal(name, { ...payload, toolUseId: 'none' });
      }
      await t.approve('a', { roles: ['intern'] });
      await t.approve('c');
      await t.signal('handback', { by: 'sam' });
      await t.signal('resolution', { ...PAYLOADS.resolution, happened: false });
      await t.signal('resolution', { ...PAYLOADS.resolution, toolUseId: 'a' });
    },
  },
  takeovers: {
    notifies: true,
    async play(t) {
      await t.say('Refund', reply(call('refund', 'a'), call('refund', 'b')));
      for (const by of ['sam', 'sam', 'alex', 'sam']) await t.signal('takeover', { by });
      await t.approve('a');
      await t.signal('handback', { by: 'sam' });
      await t.signal('takeover', { by: 'sam' });
      await t.say('Anyone?');
      await t.signal('withdrawal', { toolUseId: 'b' });
      await t.signal('handback', { by: 'sam' });
    },
  },
};
