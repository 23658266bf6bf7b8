import { randomUUID } from 'node:crypto';
import type { Agent } from '../agent';
import { membersOf } from '../agent/notify';
import { describeForStaff } from '../agent/staff-tools';
import type { Deployment } from '../client/deployment';
import { dropEndedLeases, leaseAgents, type Controllable } from '../store/agents';
import { leaseReleasedAgents } from './released-agents';

/** Three times the pause between renewals, which `upkeep.ts` sets. */
const LEASE_MS = 30_000;
/** How long a worker that has run beside this one may be away, as in a restart, before its agents are unlisted. */
const GRACE_MS = 60_000;

/**
 * Keeps the store's list of agents true. Only a running worker unlists an agent, and only one of its own task queue,
 * so an agent whose workers are merely down stays listed.
 */
export class AgentListing {
  readonly #workerId = randomUUID();
  readonly #startedAt = Date.now();
  #hasLeasedReleased = false;
  /** The time for which this worker has held its lease without a break. */
  #held = { from: 0, until: 0 };

  constructor(
    private readonly deployment: Deployment,
    private readonly agents: () => Agent[],
  ) {}

  async renew(): Promise<void> {
    const until = Date.now() + LEASE_MS;
    await this.#leaseUntil(until);
    this.#held = { from: Date.now() > this.#held.until ? Date.now() : this.#held.from, until };
  }

  release(): Promise<void> {
    return this.#leaseUntil(Date.now(), { hasStopped: true });
  }

  async unlistReplaced(): Promise<void> {
    const { store, workflows } = this.deployment;
    if (!this.#hasLeasedReleased) await leaseReleasedAgents(this.deployment);
    this.#hasLeasedReleased = true;

    const now = Date.now();
    const time = new Date(Math.max(this.#startedAt, now - GRACE_MS));
    // Every lease runs out while the store is down. Others have had time to renew only if this one has held for long.
    const couldRenew = now >= this.#held.from + LEASE_MS && now <= this.#held.until;
    await dropEndedLeases(store.db, workflows.taskQueue, couldRenew ? 'ends_at' : 'stopped_at', time.toISOString());
  }

  #leaseUntil(time: number, { hasStopped = false } = {}): Promise<void> {
    const { store, workflows } = this.deployment;
    const ends_at = new Date(time).toISOString();
    const lease = {
      worker_id: this.#workerId,
      task_queue: workflows.taskQueue,
      ends_at,
      stopped_at: hasStopped ? ends_at : null,
    };
    const agents = this.agents().map((agent) => ({
      ...agent,
      staffTools: describeForStaff(agent.tools),
      controllable: controllableOf(agent),
    }));
    return leaseAgents(store.db, agents, lease);
  }
}

/** Of Holdline's own tools only the search can be controlled. With the others, Claude steers its conversation. */
function controllableOf(agent: Agent): Controllable {
  return {
    tools: agent.tools.flatMap(({ name, isBuiltIn, collection }) => (isBuiltIn && !collection ? [] : name)),
    members: membersOf(agent).flatMap(({ name, hears }) => (hears.has('control_changed') ? name : [])),
  };
}
