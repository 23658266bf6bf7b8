import { call, reply, replyWithCall, type Scenario, type Scenarios } from '../scenario';
import { withoutTable } from '../without-table';

const worker = { historyLimit: 20 };

const withOpenCalls: Scenario['play'] = async (t) => {
  t.backend.fail('email.run');
  await t.say('All', reply(call('email', 'a'), call('refund', 'b'), call('refund', 'c')));
  await t.approve('b');
  for (const text of ['Any news?', 'And now?']) await t.say(text, reply(call('status', text.replace(/\W/g, ''))));
  await t.signal('resolution', { toolUseId: 'a', happened: true, by: 'sam' });
  await t.signal('takeover', { by: 'sam' });
  await t.say('Anyone?');
  await t.approve('c');
  await t.signal('handback', { by: 'sam' });
  t.backend.fail('credit.run', 5);
  await t.say('Credit', replyWithCall('credit', 'd'));
  await t.workflow.cancel();
};

/** `act` happens while the save that comes before a continue-as-new is failing. */
const duringTheLastSave = (act: Scenario['play']): Scenario => ({
  worker,
  async play(t) {
    await t.say('Refund', replyWithCall('refund', 'a'));
    for (let isLast = false; !isLast;) {
      await t.runs.untilQuiet();
      await withoutTable(t, 'holdline_receipts', async () => {
        await t.workflow.signal('upgrade');
        const events = await t.runs.untilRead();
        isLast = events.findLast(({ type }) => type === 'workflowTaskStarted').id > worker.historyLimit;
        if (isLast) await act(t);
      });
    }
  },
});

const sendMessages =
  (count: number): Scenario['play'] =>
  async (t) => {
    for (let index = 0; index < count; index++) await t.workflow.signal('message', { id: `m${index}`, text: 'Hello' });
  };

/** Continue-as-new. */
export const renewals: Scenarios = {
  'renew-with-open-calls': { worker, play: withOpenCalls },
  'renew-with-open-calls-encrypted': { worker, encrypted: true, notifies: true, play: withOpenCalls },
  'renew-with-messages-queued': { worker, agent: { whileWaiting: 'queue' }, play: withOpenCalls },
  'renew-with-notifications-unfinished': {
    worker,
    notifies: true,
    async play(t) {
      for (let count = 0; count < 6; count++) t.backend.hold('notify');
      await t.say('Refund', replyWithCall('refund', 'a'));
      await t.say('Any news?');
      await t.say('And now?');
      t.backend.releaseAll();
      await t.approve('a');
    },
  },
  'renew-while-signals-stream-in': {
    worker,
    async play(t) {
      await t.say('Refund', replyWithCall('refund', 'a'));
      for (let count = 0; count < 60; count++) {
        await t.workflow.signal('message', { id: `m${count}`, text: 'Hello' });
        await t.workflow.signal('message', { id: `m${Math.max(0, count - 8)}`, text: 'Hello' });
        if (count % 3 === 0) await t.workflow.signal('upgrade');
      }
    },
  },
  'renew-with-five-signals-unread': duringTheLastSave(sendMessages(5)),
  'renew-with-six-signals-unread': duringTheLastSave(sendMessages(6)),
  'renew-meets-a-cancel': duringTheLastSave((t) => t.workflow.cancel()),
};
