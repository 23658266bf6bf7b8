import { hash, randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import type { Agent } from '../agent';
import { membersOf } from '../agent/notify';
import { repeat } from '../contract/retry';
import { giveUpLead, LEAD_MS, takeLead, timeLeftToLead } from '../store/leads';
import type { Db } from '../store/schema';

const RENEW_MS = 2_000;

/** Workers are in one team if each could do all the others' chores. */
export function teamOf(namespace: string, taskQueue: string, agents: Agent[]): string {
  const abilities = agents.map((agent) => {
    const members = membersOf(agent).map(({ name }) => name);
    const listeners = agent.channels?.flatMap((channel) => (channel.listen ? channel.name : []));
    return JSON.stringify([agent.name, members, listeners, Boolean(agent.visitors?.sendMail)]);
  });
  return hash('sha256', JSON.stringify([namespace, taskQueue, abilities.sort()]), 'base64url');
}

/**
 * Has one worker of a team do the chores for all. That only saves work: two can lead for a while, so every chore must
 * be safe to do twice at once.
 */
export class Lead {
  readonly #workerId = randomUUID();
  readonly #events = new EventEmitter().setMaxListeners(0);
  #isLeading = false;
  #isOffering = false;
  #nextLookMs = RENEW_MS;

  constructor(
    private readonly db: Db,
    private readonly team: () => string,
    private readonly stopped: AbortSignal,
  ) {}

  /** Takes the lead whenever it is free, until the worker stops. */
  async contend(): Promise<void> {
    await repeat(() => this.#look(), { delayMs: () => this.#nextLookMs, signal: this.stopped });
    // A lead that cannot be given up runs out by itself.
    if (this.#isLeading) await giveUpLead(this.db, this.#workerId).catch(() => undefined);
  }

  /** Does `work` as soon as this worker leads. Rejects if the worker stops first. */
  async whenLeading(work: () => Promise<unknown>): Promise<void> {
    if (!this.#isLeading) await once(this.#events, 'leading', { signal: this.stopped });
    try {
      await work();
    } catch (error) {
      this.offer();
      throw error;
    }
  }

  /** Lets another worker try after a failure, which may be this one's, as when only it cannot reach Temporal. */
  offer(): void {
    this.#isOffering = true;
  }

  async #look(): Promise<void> {
    const team = this.team();
    this.#nextLookMs = RENEW_MS;
    // Read first, so that the others neither lock nor write the row.
    const leftMs = this.#isLeading ? undefined : await timeLeftToLead(this.db, team);
    this.#isLeading = leftMs === undefined && (await takeLead(this.db, team, this.#workerId));
    if (this.#isLeading) this.#events.emit('leading');
    // To offer the lead is to let it run out. The chores go on here until another worker has taken it.
    this.#nextLookMs = this.#isLeading && this.#isOffering ? LEAD_MS + RENEW_MS : (leftMs ?? RENEW_MS);
    this.#isOffering = false;
  }
}
