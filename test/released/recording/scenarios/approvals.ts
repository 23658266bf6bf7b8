import { call, reply, replyWithCall, type Scenario, type Scenarios } from '../scenario';

const edit = (amount: number) => ({ input: { order: 'a', amount } });

const oneRefund: Scenario['play'] = async (t) => {
  await t.say('Refund', replyWithCall('refund', 'a'));
  await t.runs.untilQuiet();
  await t.runs.snapshot('waiting');
  await t.say('Any news?');
  await t.approve('a', edit(5));
  t.backend.fail('status.run', 2);
  await t.say('Where is it?', replyWithCall('status', 'b'));
  await t.say('Another', replyWithCall('refund', 'c'));
  await t.workflow.cancel();
};

export const approvals: Scenarios = {
  'one-refund': { notifies: true, play: oneRefund },
  'one-refund-encrypted': { notifies: true, encrypted: true, play: oneRefund },
  'one-refund-without-search-attributes': { skipsTime: true, play: oneRefund },
  'one-refund-with-messages-queued': { agent: { whileWaiting: 'queue' }, play: oneRefund },
  'decisions-out-of-order': {
    async play(t) {
      const calls = [call('refund', 'a'), call('refund', 'b'), call('address', 'c'), call('cancel_order', 'd')];
      await t.say('All of it', reply(...calls, call('credit', 'e')));
      await t.approve('b');
      await t.approve('c');
      await t.approve('d', { by: 'ada', roles: [] });
      await t.say('Any news?');
      await t.approve('a', { decision: 'reject', reason: 'Too late.' });
    },
  },
  edits: {
    async play(t) {
      await t.say('Refund', reply(call('refund', 'a'), call('cancel_order', 'b')));
      await t.approve('a', edit(900));
      await t.approve('a', { ...edit(200), roles: ['staff'] });
      await t.approve('b', { ...edit(1), by: 'ada' });
      await t.approve('b', { decision: 'reject', by: 'ada' });
      t.backend.fail('refund.check');
      t.script(reply({ ...call('refund', 'c'), ...edit(200) }));
      await t.approve('a', { ...edit(200), roles: ['manager'] });
    },
  },
  'signals-behind-a-slow-edit': {
    notifies: true,
    async play(t) {
      await t.say('Refund', reply(call('refund', 'a'), call('refund', 'b'), call('refund', 'c')));
      const check = t.backend.hold('refund.check');
      await t.chat.decide({ toolUseId: 'a', decision: 'approve', by: 'sam', ...edit(5) }, { timeout: 1 });
      await check.reached;
      await t.chat.send('Any news?');
      await t.chat.decide({ toolUseId: 'a', decision: 'reject', by: 'alex' }, { timeout: 1 });
      await t.chat.decide({ toolUseId: 'b', decision: 'approve', by: 'sam', ...edit(900) }, { timeout: 1 });
      await t.chat.withdraw({ toolUseId: 'c' }, { timeout: 1 });
      await t.chat.decide({ toolUseId: 'b', decision: 'approve', by: 'sam' }, { timeout: 1 });
      await t.runs.snapshot('checking');
      check.release();
    },
  },
  'claude-answers-behind-a-slow-edit': {
    async play(t) {
      await t.say('Refund', replyWithCall('refund', 'a'));
      const claude = t.holdClaude(reply(call('status', 'b'), call('credit', 'c')));
      await t.chat.send('Any news?');
      await claude.reached;
      const check = t.backend.hold('refund.check');
      await t.chat.decide({ toolUseId: 'a', decision: 'approve', by: 'sam', ...edit(5) }, { timeout: 1 });
      await check.reached;
      claude.release();
      await t.runs.until((events) => events.some(({ result }) => result?.report?.calls?.length === 2));
      await t.runs.untilRead();
      check.release();
    },
  },
  'gate-changed-by-a-deploy': {
    async play(t) {
      await t.say('Refund', reply(call('refund', 'a'), call('credit', 'b')));
      await t.stopWorker();
      const approval = { from: 'staff', role: 'finance' };
      await t.startWorker({ tools: { refund: { approval }, credit: { approval } } });
      for (const id of ['a', 'a', 'b']) await t.approve(id);
    },
  },
  'too-many-open-calls': {
    async play(t) {
      await t.say('Refund all', reply(...Array.from({ length: 64 }, (_, index) => call('refund', `r${index}`))));
      await t.say('Any news?');
      await t.signal('withdrawal', { toolUseId: 'r0' });
    },
  },
};
