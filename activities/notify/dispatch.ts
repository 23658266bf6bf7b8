import type { Agent } from '../../agent';
import { membersOf } from '../../agent/notify';
import type { ConversationEvent } from '../../contract/events';
import { addDelivery, type Delivery } from '../../store/deliveries/deliveries';
import { readEvents } from '../../store/events/event-log';
import type { ConversationRow, Locked } from '../../store/schema';
import { firstUnjudgedMessage } from '../../store/ledger/signals';

const EVENTS_A_WRITE = 200;
/** For the worker that adds a delivery to start its workflow. After that any worker does. */
const TIME_TO_START_MS = 5_000;

/** Has the conversation's events dispatched from here on, once its agent has a hook. */
export async function prepareToNotify(locked: Locked, agent: Agent | undefined): Promise<void> {
  const { row } = locked;
  if (!agent?.notify || row.dispatched_offset !== null) return;
  // Not the conversation's past, but the message that has woken it.
  const message = await firstUnjudgedMessage(locked);
  row.dispatched_offset = message ? message - 1 : row.last_offset;
  row.needs_dispatch = 1;
}

export function needsDispatch(row: ConversationRow): boolean {
  if (row.dispatched_offset === null) return false;
  return row.dispatched_offset < row.last_offset || row.needs_dispatch === 1;
}

/** Adds a delivery for each member that hears of the next events, whoever wrote them. Gives those that are new. */
export async function dispatch(locked: Locked, agent: Agent): Promise<Delivery[]> {
  const { row } = locked;
  if (row.dispatched_offset === null) return [];
  const deliveries = await drainOutbox(locked, agent);
  for (const event of await readEvents(locked, row.dispatched_offset, EVENTS_A_WRITE)) {
    deliveries.push(...(await addDeliveries(locked, agent, event)));
    row.dispatched_offset = event.offset;
  }
  row.needs_dispatch = row.dispatched_offset < row.last_offset ? 1 : null;
  return deliveries;
}

/** What a release up to 0.2.0 had yet to deliver. It did not note to which hook, so every member hears of it. */
async function drainOutbox(locked: Locked, agent: Agent): Promise<Delivery[]> {
  const deliveries = [];
  for (const offset of JSON.parse(locked.row.outbox ?? '[]') as number[]) {
    const [event] = await readEvents(locked, offset - 1, 1);
    if (event) deliveries.push(...(await addDeliveries(locked, agent, event)));
  }
  locked.row.outbox = null;
  return deliveries;
}

async function addDeliveries(locked: Locked, agent: Agent, { type, offset }: ConversationEvent): Promise<Delivery[]> {
  const checkAt = new Date(Date.now() + TIME_TO_START_MS);
  const deliveries = [];
  for (const { name } of membersOf(agent).filter(({ hears }) => hears.has(type)))
    deliveries.push(await addDelivery(locked, { offset, member: name }, checkAt));
  return deliveries.filter((delivery) => delivery !== undefined);
}
