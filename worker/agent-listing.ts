import { randomUUID } from 'node:crypto';
import type { Deployment } from '../client/deployment';
import {
  agentsWithEndedLease,
  agentsWithoutLease,
  dropEndedLeases,
  leaseAgents,
  type ListedAgent,
} from '../store/agents';
import { ownRunOf } from '../store/conversations/conversations';
import { listConversations } from '../store/conversations/list-conversations';
import { REPEAT_MS } from './repeat';

const LEASE_MS = 3 * REPEAT_MS;
/** How long a worker that has run beside this one may be away, as in a restart, before its agents are unlisted. */
const GRACE_MS = 60_000;

/**
 * Keeps the store's list of agents true. Only a running worker unlists an agent, and only one of its own task queue,
 * so an agent whose workers are merely down stays listed.
 */
export class AgentListing {
  readonly #workerId = randomUUID();
  readonly #startedAt = Date.now();
  #hasAdopted = false;

  constructor(
    private readonly deployment: Deployment,
    private readonly agents: () => ListedAgent[],
  ) {}

  renew(): Promise<void> {
    return this.#lease(this.agents(), this.#workerId, Date.now() + LEASE_MS);
  }

  release(): Promise<void> {
    return this.#lease(this.agents(), this.#workerId, Date.now());
  }

  async unlistReplaced(): Promise<void> {
    const { store, workflows } = this.deployment;
    if (!this.#hasAdopted) await this.#leaseUnleasedAgents();
    this.#hasAdopted = true;

    const time = new Date(Math.max(this.#startedAt, Date.now() - GRACE_MS));
    const ended = await agentsWithEndedLease(store.db, workflows.taskQueue, time);
    for (const agent of ended) await dropEndedLeases(store.db, agent, workflows.taskQueue, time);
  }

  /** Gives an ended lease to each agent without one whose newest conversation ran on this task queue. */
  async #leaseUnleasedAgents(): Promise<void> {
    const { store, workflows } = this.deployment;
    for (const agent of await agentsWithoutLease(store.db)) {
      const [newest] = await listConversations(store.db, { agent, limit: 1 });
      const run = newest && (await workflows.describe(newest.id, ownRunOf(newest) ?? undefined));
      if (run?.taskQueue === workflows.taskQueue) await this.#lease([{ name: agent }], 'first-release', 0);
    }
  }

  #lease(agents: ListedAgent[], workerId: string, endsAt: number): Promise<void> {
    const { store, workflows } = this.deployment;
    return leaseAgents(store.db, agents, { workerId, taskQueue: workflows.taskQueue, endsAt: new Date(endsAt) });
  }
}
