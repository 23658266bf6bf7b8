import { noSuchAgent } from '../contract/agent-names';
import { hasRunningWorker, listAgents } from '../store/agents';
import type { Deployment } from './deployment';
import { UnknownAgentError } from './errors';

/*
 * A name that no worker has may be a mistake, or an agent whose first worker is yet to run. Nothing tells the two
 * apart for sure, so no conversation and no message is refused for it.
 */

/** Gives a function that warns, once for each name, of an agent that is not among those that workers serve. */
export function unknownAgentWarner({ store }: Deployment): (agent: string) => Promise<void> {
  const seen = new Set<string>();
  return async (agent) => {
    if (seen.has(agent)) return;
    const known = await listAgents(store.db);
    if (known.length === 0 || seen.has(agent)) return;
    seen.add(agent);
    if (known.includes(agent)) return;
    const remedy = 'Check the name, or start a worker that has it.';
    process.emitWarning(`${noSuchAgent(agent, known)} ${remedy}`, { code: 'HOLDLINE_UNKNOWN_AGENT' });
  };
}

/** Gives an error if workers run without the agent, and one of theirs has nearly its name. */
export async function misspeltAgent(
  { store, workflows }: Deployment,
  id: string,
  agent: string,
): Promise<UnknownAgentError | undefined> {
  const known = await listAgents(store.db);
  if (known.includes(agent) || !known.some((name) => isSlipFor(agent, name))) return undefined;
  const isServed = await hasRunningWorker(store.db, workflows.taskQueue);
  return isServed ? new UnknownAgentError(id, agent, known) : undefined;
}

/** Whether two names differ only in case, in `-` and `_`, or by one letter or a swap. A digit marks a new version. */
export function isSlipFor(given: string, name: string): boolean {
  const [a = '', b = ''] = [given, name].map((text) => text.toLowerCase().replace(/[_-]/g, ''));
  if (a.replace(/\D/g, '') !== b.replace(/\D/g, '')) return false;
  let same = 0;
  while (same < a.length && a[same] === b[same]) same++;
  const [x, y] = [a.slice(same), b.slice(same)];
  const swapped = x.charAt(1) + x.charAt(0) + x.slice(2);
  return x.slice(1) === y.slice(1) || x.slice(1) === y || x === y.slice(1) || swapped === y;
}
