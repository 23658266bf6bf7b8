import { setTimeout } from 'node:timers/promises';
import type { Services } from '../activities/services';
import type { Deployment } from '../client/deployment';
import { indexWords } from '../store/cases/index-words';
import { updateTallies } from '../store/reports/update-tallies';
import { AgentListing } from './agent-listing';
import type { Cleanups } from './cleanups';
import { Dispatcher } from './dispatcher';
import { repeat } from './repeat';
import { awaitSearchAttributes } from './search-attributes';
import { Sweep } from './sweep';

/**
 * Starts what a worker does beside its tasks: the list of agents, the search attributes, the sweep, the desk's index,
 * the report's tallies and notifications.
 */
export async function startUpkeep(
  services: Services,
  deployment: Deployment,
  cleanups: Cleanups,
): Promise<{ listing: AgentListing; dispatcher: Dispatcher }> {
  const { connection, temporal } = deployment.workflows;
  const listing = new AgentListing(deployment, () => [...services.agents.values()]);
  await listing.renew();
  // A lease that cannot be ended runs out by itself.
  cleanups.add(() => listing.release().catch(() => undefined));

  const stopping = new AbortController();
  const { signal } = stopping;
  const sweep = new Sweep(deployment, (name) => services.agents.has(name), signal);
  const dispatcher = new Dispatcher(services, deployment.workflows, signal);
  const indexing = awaitSearchAttributes(connection, temporal.options.namespace, signal).then(
    (isIndexed) => (services.isIndexed = isIndexed),
  );
  const chores = [
    indexing,
    dispatcher.run(),
    repeat('Renewing the list of agents', () => listing.renew(), signal),
    repeat('Unlisting replaced agents', () => listing.unlistReplaced(), signal),
    repeat('The sweep', () => sweep.pass(), signal),
    repeat('Indexing words', () => indexWords(deployment.store.db, () => signal.aborted), signal),
    repeat('Updating tallies', () => updateTallies(deployment.store.db, () => signal.aborted), signal),
  ];
  cleanups.add(() => {
    stopping.abort();
    return Promise.all(chores);
  });

  // Where the attributes exist, one query says so, and the first conversation should not miss them.
  await Promise.race([indexing, setTimeout(500, undefined, { ref: false })]);
  return { listing, dispatcher };
}
