import { replyWithCall, type Scenario, type Scenarios } from '../scenario';

const oneFailsAndOneHangs: Scenario['play'] = async (t) => {
  t.backend.fail('notify');
  const audit = t.backend.hold('audit');
  await t.say('Hello');
  await audit.reached;
  const both = [await t.watch('delivery', 'first'), await t.watch('delivery', 'second')];
  for (const delivery of both) await delivery.snapshot('early');
  audit.release();
  for (const delivery of both) await delivery.untilEnded();
  await t.say('Refund', replyWithCall('refund', 'a'));
  await t.approve('a');
};

/** A list for `notify` has a workflow for each event and member. */
export const deliveries: Scenarios = {
  deliveries: { notifies: 'list', play: oneFailsAndOneHangs },
  'deliveries-encrypted': { notifies: 'list', encrypted: true, play: oneFailsAndOneHangs },
};
