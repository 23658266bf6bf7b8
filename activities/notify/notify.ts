import { membersOf } from '../../agent/notify';
import { addDelivery } from '../../store/deliveries';
import { outboxOf, removeFromOutbox } from '../../store/event-log';
import { retryElsewhere } from '../missing';
import type { Services } from '../services';
import { deliver, nextCheck } from './deliver';
import { prepareToNotify } from './dispatch';

/** Passes one event of the outbox to the agent's one hook, and gives what is left there. */
export async function notify(
  services: Services,
  { conversationId, offset }: { conversationId: string; offset: number },
): Promise<number[]> {
  const { store, agents } = services;
  const member = await store.write(conversationId, async (locked) => {
    const agent = agents.get(locked.row.agent);
    if (!agent) retryElsewhere(`agent "${locked.row.agent}"`);
    // An older worker may have filled the outbox of an agent that has a list by now.
    await prepareToNotify(locked, agent);
    if (locked.row.dispatched_offset !== null || !outboxOf(locked.row).includes(offset)) return undefined;
    const name = agent ? membersOf(agent)[0]?.name : 'notify';
    if (name) await addDelivery(locked, { offset, member: name }, nextCheck());
    return name;
  });
  if (member) await deliver(services, { conversationId, offset, member });

  return store.write(conversationId, ({ row }) => {
    if (row.dispatched_offset !== null) return Promise.resolve([]);
    removeFromOutbox(row, offset);
    return Promise.resolve(outboxOf(row));
  });
}
