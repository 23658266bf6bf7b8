import { call, reply, replyWithCall, type Scenarios } from '../scenario';

export const closings: Scenarios = {
  'close-and-rate': {
    notifies: true,
    async play(t) {
      await t.say('Hello');
      await t.signal('rating', { score: 2 });
      await t.signal('close', { outcome: 'nice', by: 'sam' });
      await t.signal('close', { outcome: 'resolved', by: 'ada' });
      await t.runs.untilEnded();
      await t.chat.rate({ score: 5, comment: 'Quick.' });
      await t.runs.untilEnded();
      await t.chat.close({ outcome: 'unresolved', by: 'sam' });
    },
  },
  'close-while-a-call-waits': {
    async play(t) {
      await t.say('Refund', replyWithCall('refund', 'a'));
      await t.signal('takeover', { by: 'sam' });
      await t.signal('close', { outcome: 'abandoned', by: 'sam', note: 'No answer.' });
    },
  },
  'close-with-an-approved-write-behind-an-unknown-outcome': {
    async play(t) {
      t.backend.fail('email.run');
      await t.say('Both', reply(call('email', 'a'), call('refund', 'b')));
      await t.approve('b');
      await t.signal('close', { outcome: 'unresolved', by: 'sam' });
      await t.runs.snapshot('closed');
      await t.chat.resolve({ toolUseId: 'a', happened: true, by: 'sam' });
    },
  },
};
