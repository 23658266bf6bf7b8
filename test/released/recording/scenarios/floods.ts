import { replyWithCall, type Scenario, type Scenarios } from '../scenario';

/** Messages queue while no worker runs. */
const flood = (count: number, length: number, before?: Scenario['play']): Scenario => ({
  async play(t) {
    await (before ? before(t) : t.say('Hello'));
    await t.withoutWorker(async () => {
      for (let index = 0; index < count; index++) {
        await t.chat.send(`Message ${index} `.padEnd(length, 'x'), { id: `m${index}` });
      }
    });
    await t.settled();
    await t.signal('message', { id: 'm0', text: 'The first again' });
    await t.signal('handback', { by: 'sam' });
    await t.say('Did you get all that?');
  },
});

export const floods: Scenarios = {
  'flood-of-long-messages-while-a-call-waits': flood(25, 20_000, (t) => t.say('Refund', replyWithCall('refund', 'a'))),
  'flood-of-short-messages': flood(300, 0),
};
