import { png } from '../../../support/sample-files';
import { apiError, call, reply, replyWithCall, toolUse, type Scenarios } from '../scenario';

const stoppedBy = (stop_reason: string) => ({ ...reply('Half'), stop_reason });
const handOver = (id: string) => toolUse('hand_over_to_staff', { reason: 'Asked for a person.' }, id);
const withdrawal = (call_id: string) => toolUse('withdraw_request', { call_id });
const CHECKS = { Retry: { retry: 'Not true.' }, Replace: { replace: 'Sorry.' }, Stop: { handOver: 'Rude.' } };
const wait = () => reply(toolUse('wait'));

/** The ways for a round and a turn to end. */
export const turns: Scenarios = {
  'reads-and-writes': {
    notifies: true,
    async play(t) {
      await t.say('Hello');
      await t.say('Where is it?', reply('Looking.', call('status', 'a'), call('missing', 'b'), call('status', 'c')));
      await t.say('Do both', reply(call('credit', 'd'), call('status', 'e'), call('email', 'f')));
      const credit = (id: string) => toolUse('credit', { order: '1' }, id);
      await t.say('Twice', reply(credit('g'), credit('h')), reply(credit('i')));
      await t.say('Next turn', reply(credit('j')));
    },
  },
  'cut-replies': {
    async play(t) {
      await t.say('Once', stoppedBy('max_tokens'));
      await t.say('Twice', stoppedBy('max_tokens'), stoppedBy('schema_enforcement_failed'));
      await t.say('Thrice', ...['max_tokens', 'model_context_window_exceeded', 'max_tokens'].map(stoppedBy));
      const twoCuts = [stoppedBy('max_tokens'), stoppedBy('max_tokens')];
      await t.say('Apart', ...twoCuts, replyWithCall('status', 'a'), ...twoCuts);
    },
  },
  'paused-turn': {
    async play(t) {
      const search = { type: 'server_tool_use', name: 'web_search', id: 'search' };
      const found = { type: 'web_search_tool_result', tool_use_id: 'search', content: [] };
      const container = { id: 'container', expires_at: '2100-01-01T00:00:00Z' };
      await t.say('Search', { ...reply(search), stop_reason: 'pause_turn' }, { ...reply(found, 'Found.'), container });
      await t.say('Thanks');
    },
  },
  'wait-tool': {
    async play(t) {
      await t.say('Nothing is open', wait());
      await t.say('Still nothing', wait(), wait());
      await t.say('Refund', replyWithCall('refund', 'a'));
      await t.say('Any news?', wait());
      await t.say('And now?', reply('Still waiting.', toolUse('wait')));
      await t.approve('a');
    },
  },
  'refusals-and-errors': {
    notifies: true,
    async play(t) {
      await t.say('Refused', stoppedBy('refusal'));
      await t.say('Refused after a write', replyWithCall('credit', 'a'), stoppedBy('refusal'));
      await t.say('Refused again', stoppedBy('refusal'));
      await t.say('Overloaded', apiError(529), { ...reply('Half'), fault: 'dropped' });
      await t.say('No key', apiError(401));
      await t.say('Empty', reply());
      await t.say('Fails after a write', replyWithCall('credit', 'b'), apiError(401));
      await t.say('Hello');
    },
  },
  'prompt-too-long': {
    async play(t) {
      const tooLong = apiError(400, 'prompt is too long: 1000001 tokens > 1000000 maximum');
      await t.say('Hello');
      await t.say('Read it', replyWithCall('status', 'a'), tooLong);
      await t.say('Again', tooLong);
      await t.say('And again', tooLong);
      await t.runs.snapshot('still-failing');
      await t.say('Once more');
    },
  },
  'budget-of-a-turn': {
    agent: { budget: { roundsPerTurn: 2 } },
    notifies: true,
    async play(t) {
      await t.say('Loop', replyWithCall('status', 'a'), replyWithCall('credit', 'b'));
      await t.say('Loop again', replyWithCall('status', 'c'), replyWithCall('status', 'd'));
      await t.signal('budget', { by: 'sam', budget: { roundsPerTurn: 3 } });
      await t.signal('handback', { by: 'sam' });
      await t.say('Longer', replyWithCall('status', 'e'), replyWithCall('status', 'f'));
    },
  },
  'budget-of-a-conversation': {
    agent: { budget: { tokensPerConversation: 10 } },
    async play(t) {
      await t.say('Hello');
      await t.say('Spent');
      await t.signal('handback', { by: 'sam' });
      await t.signal('budget', { by: 'sam', budget: { tokensPerConversation: 1_000_000 } });
      await t.signal('handback', { by: 'sam' });
      await t.say('Thanks');
    },
  },
  'budget-raised-by-a-deploy': {
    agent: { budget: { usdPerConversation: 0.000_001 } },
    async play(t) {
      await t.say('Hello');
      await t.stopWorker();
      await t.startWorker({ agent: { budget: { usdPerConversation: 5, tokensPerTurn: 10 } } });
      await t.say('Again', replyWithCall('status', 'a'));
    },
  },
  'withdraw-tool': {
    agent: { canWithdraw: true },
    async play(t) {
      await t.say('Refund 400', replyWithCall('refund', 'a'));
      await t.say('Make it 200', reply(withdrawal('a'), call('refund', 'b')));
      await t.approve('b');
      await t.say('Make it 100', reply(withdrawal('b'), call('refund', 'c')));
    },
  },
  'checked-replies': {
    agent: { checkReply: ({ text }) => CHECKS[text] },
    async play(t) {
      await t.say('Once', reply('Retry', call('credit', 'a')));
      await t.say('Replaced', reply('Replace', call('credit', 'b')));
      await t.say('Stopped', reply('Stop'));
      await t.signal('handback', { by: 'sam' });
      await t.say('Thrice', reply('Retry'), reply('Retry'), reply('Retry'));
    },
  },
  'files-in-a-tenant': {
    agent: { attachments: true },
    start: { tenant: 'acme' },
    async play(t) {
      t.script(replyWithCall('refund', 'a'));
      await t.chat.send('It came like this', { files: [await png()] });
      await t.settled();
      await t.signal('principal_update', { attributes: { tenant: 'globex' } });
      await t.withoutWorker(async () => {
        await t.chat.send('', { files: [await png('other.png')] });
        await t.terminate();
        await t.chat.send('Did you get it?');
      });
    },
  },
  'hand-over-tool': {
    notifies: true,
    async play(t) {
      await t.say('A person, please', reply(handOver('a')));
      await t.signal('handback', { by: 'sam' });
      await t.say('Again', reply(call('refund', 'b'), handOver('c'), call('credit', 'd')));
      await t.say('Anyone?');
      await t.signal('staff_message', { by: 'sam', text: 'Sam here.' });
      await t.approve('b');
      await t.signal('handback', { by: 'sam', note: 'Refunded.' });
      await t.say('No reason', reply(toolUse('hand_over_to_staff', {}, 'e')));
    },
  },
};
