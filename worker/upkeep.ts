import { Runtime } from '@temporalio/worker';
import type { Services } from '../activities/services';
import type { Deployment } from '../client/deployment';
import { repeat, waitAtMost, type Pacing } from '../contract/retry';
import { UNINDEXED_WORDS } from '../store/cases/index-words';
import { catchUp } from '../store/catch-up';
import { sweepReservations } from '../store/ledger/reservations/reservations';
import { STALE_TALLIES } from '../store/reports/update-tallies';
import { dropOldSpending } from '../store/spending/spending';
import { AgentListing } from './agent-listing';
import { Broadcasts } from './broadcasts/send-broadcasts';
import { startListening } from './channels/listen';
import type { Cleanups } from './cleanups';
import { Dispatcher } from './deliveries/dispatcher';
import { Senders } from './deliveries/senders';
import type { Drain } from './drain';
import { HeldCalls } from './held-calls';
import { Lead, teamOf } from './lead';
import { QueueIndex } from './queue-index';
import { awaitSearchAttributes } from './search-attributes';
import { Sweep } from './sweep';
import { mailUnsentCodes } from './unsent-codes';

const CHORE_MS = 10_000;
const DISPATCH_MS = 2_000;
const GIVE_UP_MS = 60_000;
const HOUR_MS = 3_600_000;

/**
 * Starts what a worker does beside its tasks: the list of agents, the search attributes, the sweep, the desk's index,
 * the report's tallies, notifications, broadcasts and channels. Most of it is done only by the worker that leads.
 */
export async function startUpkeep(
  services: Services,
  deployment: Deployment,
  cleanups: Cleanups,
  drain: Drain,
): Promise<{ listing: AgentListing; dispatcher: Dispatcher; senders: Senders }> {
  const { connection, temporal } = deployment.workflows;
  const listing = new AgentListing(deployment, () => [...services.agents.values()]);
  await listing.renew();
  // A lease that cannot be ended runs out by itself.
  cleanups.add(() => listing.release().catch(() => undefined));

  const { signal } = drain;
  const sweep = new Sweep(deployment, (name) => services.agents.has(name), signal);
  const senders = new Senders(services, signal, deployment);
  const dispatcher = new Dispatcher(services, senders, signal);
  const queueIndex = new QueueIndex(services, deployment, signal);
  const heldCalls = new HeldCalls(services, deployment);
  const { namespace } = temporal.options;
  const indexing = awaitSearchAttributes(connection, namespace, (group) => (services[group] = true), signal);
  const broadcasts = new Broadcasts(services, deployment, signal);
  const team = () => teamOf(namespace, deployment.workflows.taskQueue, [...services.agents.values()]);
  const lead = new Lead(deployment.store.db, team, signal);
  /** A failure waits for the next time. */
  function ownChore(what: string, delayMs: Pacing['delayMs'], work: () => Promise<void>): Promise<void> {
    const onError = (error: unknown) => void Runtime.instance().logger.debug(`${what} failed`, { error });
    return repeat(work, { delayMs, signal, onError });
  }
  const chore: typeof ownChore = (what, delayMs, work) => ownChore(what, delayMs, () => lead.whenLeading(work));
  services.store.beforeCommit = (locked) => dispatcher.dispatchInWrite(locked);
  services.store.onWrite = (id, row, before) => {
    dispatcher.hear(id, row);
    if (row && before) queueIndex.hear(row, before);
    if (row && before) heldCalls.hear(row, before);
  };
  const chores = [
    lead.contend(),
    ...startListening(deployment, [...services.agents.values()], lead, signal),
    indexing,
    ownChore('Renewing the list of agents', CHORE_MS, () => listing.renew()),
    // So that a backlog gets every worker's room, and does not depend on the lead's hooks.
    ownChore('Helping with deliveries', CHORE_MS, () => senders.startDue()),
    chore('Dispatching notifications', DISPATCH_MS, () => dispatcher.dispatchLeftEvents()),
    chore('Starting deliveries', DISPATCH_MS, () => senders.startDue()),
    chore('Sending broadcasts', broadcasts.delayMs, () => broadcasts.send()),
    chore('Giving up deliveries', GIVE_UP_MS, () => senders.giveUpOld()),
    chore('Unlisting replaced agents', CHORE_MS, () => listing.unlistReplaced()),
    chore('The sweep', CHORE_MS, () => sweep.pass()),
    chore('Resuming held calls', CHORE_MS, () => heldCalls.pass()),
    chore('Mailing codes', CHORE_MS, () => mailUnsentCodes(services, () => lead.offer())),
    chore('Comparing the queue with Temporal', CHORE_MS, () => queueIndex.pass()),
    chore('Sweeping reservations', HOUR_MS, async () =>
      sweepReservations(
        services.store.db,
        await services.now(),
        [...services.agents.values()].flatMap(({ tools }) => tools),
      ),
    ),
    chore('Indexing words', CHORE_MS, () => catchUp(deployment.store.db, UNINDEXED_WORDS, signal)),
    chore('Dropping old spending', HOUR_MS, () => dropOldSpending(deployment.store.db)),
    chore('Updating tallies', CHORE_MS, () => catchUp(deployment.store.db, STALE_TALLIES, signal)),
  ];
  async function settle(): Promise<void> {
    await Promise.all(chores);
    await queueIndex.settled();
    await heldCalls.settled();
    await dispatcher.settled();
    await senders.settled();
  }
  cleanups.add(() => {
    drain.begin();
    // What is left undone is still in the store.
    return drain.inTime(settle()).catch(() => undefined);
  });

  // Where the attributes exist, a query says so, and the first conversation should not miss them.
  await waitAtMost(500, indexing);
  return { listing, dispatcher, senders };
}
