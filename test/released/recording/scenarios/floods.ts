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
  'flood-of-long-messages': flood(25, 20_000),
  'flood-of-long-messages-while-a-call-waits': flood(25, 20_000, (t) => t.say('Refund', replyWithCall('refund', 'a'))),
  'flood-of-long-messages-into-a-fresh-run': flood(25, 20_000, (t) => t.terminate()),
  'flood-just-within-one-batch': flood(8, 18_500),
  'flood-just-over-one-batch': flood(8, 18_750),
  'flood-until-temporal-suggests-a-new-run': {
    async play(t) {
      await t.signal('takeover', { by: 'sam' });
      for (let burst = 0; burst < 5; burst++) {
        await t.withoutWorker(async () => {
          for (let count = 0; count < 45; count++) await t.chat.send('x'.repeat(20_000));
        });
        await t.settled();
      }
    },
  },
  'flood-of-short-messages': flood(300, 0),
  'flood-of-short-messages-while-with-staff': flood(520, 0, (t) => t.signal('takeover', { by: 'sam' })),
};
