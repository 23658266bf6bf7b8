import { reply, replyWithCall, toolUse, untilSaved, type Scenario, type Scenarios } from '../scenario';

const from = (milliseconds: number) => new Date(Date.now() + milliseconds).toISOString();
const YEAR = 365 * 86_400_000;
const setFollowUp = (id: string, when: string) => toolUse('set_follow_up', { when, note: 'Ask about the bag.' }, id);

const everyKind: Scenario['play'] = async (t) => {
  await t.signal('inform', { id: 'loud', text: 'Flight 12 is cancelled.' });
  await t.signal('inform', { id: 'quiet', text: 'The gate is B7.', wake: false });
  await t.signal('inform', { id: 'far', text: 'Check-in has opened.', at: from(YEAR) });
  await t.runs.snapshot('follow-up');
  await t.signal('inform', { id: 'too-far', text: 'Never.', at: from(11 * YEAR) });
  await t.signal('principal_update', { attributes: { tier: 'gold' } });
  await t.signal('principal_update', { attributes: { id: 'eve' } });
  await t.say('Refund', replyWithCall('refund', 'a'));
  await t.signal('inform', { id: 'soon', text: 'Boarding.', at: from(4_000) });
  await untilSaved(t, ({ type, id }) => type === 'news' && id === 'soon');
  await t.signal('follow_up_cancellation', { followUpId: 'far' });
  await t.signal('takeover', { by: 'sam' });
  await t.signal('inform', { id: 'with-staff', text: 'The bag is found.' });
  await t.signal('handback', { by: 'sam' });
  await t.approve('a');
};

const context = ({ principal }) => `Tier: ${principal.tier ?? 'basic'}.`;

/** News, follow-ups and changes of the principal. */
export const news: Scenarios = {
  'news-of-every-kind': { agent: { context }, notifies: true, play: everyKind },
  'news-across-renewals': { agent: { whileWaiting: 'queue' }, worker: { historyLimit: 20 }, play: everyKind },
  'follow-ups-that-claude-sets': {
    agent: { followUps: { most: 2 } },
    async play(t) {
      const calls = [setFollowUp('a', '20 days'), setFollowUp('b', '4 seconds'), setFollowUp('c', '1 day')];
      await t.say('Check on my bag', reply(...calls));
      await untilSaved(t, ({ type }) => type === 'news');
      const [{ id }] = (await t.settled()).followUps;
      await t.say('It is here', reply(toolUse('cancel_follow_up', { id })));
    },
  },
  'follow-up-that-outlasts-its-run': {
    async play(t) {
      await t.signal('inform', { id: 'far', text: 'Check-in has opened.', at: from(YEAR) });
      await t.withoutWorker(async () => {
        await t.chat.inform({ text: 'The gate is B7.' }, { timeout: 1 });
        await t.terminate();
        await t.chat.send('Hello?');
      });
      await t.runs.untilQuiet();
      await t.workflow.cancel();
    },
  },
};
