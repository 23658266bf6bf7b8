import type { Agent } from '../../agent';
import { membersOf } from '../../agent/notify';
import { NOTIFIED, type ConversationEvent } from '../../contract/events';
import { addDelivery, type Delivery } from '../../store/deliveries';
import { outboxOf, readEvents, removeFromOutbox } from '../../store/event-log';
import type { ConversationRow, Locked } from '../../store/schema';
import { firstUnjudgedMessage } from '../../store/signals';

const EVENTS_A_WRITE = 200;
/** For the worker that adds a delivery to start its workflow. After that any worker does. */
const TIME_TO_START_MS = 5_000;

/**
 * The outbox is the cheaper way, and workers of release 0.1.0 share it. But they would pass anything in it to their
 * one hook, and the workflow takes only ten events at a time, which a failing member would use up. So it serves one
 * hook that hears the usual types. Any other `notify` has its events dispatched from the log.
 */
export async function prepareToNotify(locked: Locked, agent: Agent | undefined): Promise<void> {
  const { row } = locked;
  const [first, ...others] = agent ? membersOf(agent) : [];
  if (!first || row.dispatched_offset !== null) return;
  if (others.length === 0 && first.hears.size === NOTIFIED.length) {
    row.outbox ??= '[]';
    return;
  }
  // Not the conversation's past, but the message that has woken it.
  const message = await firstUnjudgedMessage(locked);
  row.dispatched_offset = message ? message - 1 : row.last_offset;
  row.needs_dispatch = 1;
}

export function needsDispatch(row: ConversationRow): boolean {
  if (row.dispatched_offset === null) return false;
  return row.dispatched_offset < row.last_offset || row.needs_dispatch === 1 || outboxOf(row).length > 0;
}

/** Adds a delivery for each member that hears of the next events, whoever wrote them. Gives those that are new. */
export async function dispatch(locked: Locked, agent: Agent): Promise<Delivery[]> {
  const { row } = locked;
  if (row.dispatched_offset === null) return [];
  const deliveries = await dispatchFromOutbox(locked, agent, outboxOf(row));
  for (const event of await readEvents(locked, row.dispatched_offset, EVENTS_A_WRITE)) {
    deliveries.push(...(await addDeliveries(locked, agent, event)));
    row.dispatched_offset = event.offset;
  }
  row.needs_dispatch = row.dispatched_offset < row.last_offset ? 1 : null;
  row.outbox = null;
  return deliveries;
}

/** Takes events out of the outbox, unless the workflow has begun to deliver them. */
export async function dispatchFromOutbox(locked: Locked, agent: Agent, offsets: number[]): Promise<Delivery[]> {
  const { row } = locked;
  const deliveries = [];
  for (const offset of outboxOf(row).filter((one) => offsets.includes(one))) {
    const [event] = await readEvents(locked, offset - 1, 1);
    const added = event ? await addDeliveries(locked, agent, event) : [];
    if (added.length > 0 || !agent.notify) removeFromOutbox(row, offset);
    deliveries.push(...added);
  }
  return deliveries;
}

async function addDeliveries(locked: Locked, agent: Agent, { type, offset }: ConversationEvent): Promise<Delivery[]> {
  const checkAt = new Date(Date.now() + TIME_TO_START_MS);
  const deliveries = [];
  for (const { name } of membersOf(agent).filter(({ hears }) => hears.has(type)))
    deliveries.push(await addDelivery(locked, { offset, member: name }, checkAt));
  return deliveries.filter((delivery) => delivery !== undefined);
}
