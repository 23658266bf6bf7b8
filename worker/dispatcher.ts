import { Runtime } from '@temporalio/worker';
import { nextCheck } from '../activities/notify/deliver';
import { dispatch, dispatchFromOutbox, needsDispatch } from '../activities/notify/dispatch';
import type { Services } from '../activities/services';
import type { Agent } from '../agent';
import { membersOf } from '../agent/notify';
import { startDelivery } from '../client/start-delivery';
import type { Workflows } from '../client/workflows';
import { conversationsToNotify, deliveriesToCheck, updateOpenDelivery, type Delivery } from '../store/deliveries';
import { outboxOf } from '../store/event-log';
import type { ConversationRow, Locked } from '../store/schema';
import { repeat } from './repeat';

const PASS_MS = 2_000;
/** An event that stays in an outbox for this many passes was written behind its run's back, or has no run. */
const PASSES_IN_OUTBOX = 4;

/**
 * Starts the workflows that deliver notifications: at once for what this worker writes, and within seconds for what
 * other processes write, what a crash has left, and what is to be sent again.
 */
export class Dispatcher {
  readonly #underWay = new Set<Promise<void>>();
  /** The conversations whose dispatch has yet to get its lock, and so will see what is written meanwhile. */
  readonly #due = new Set<string>();
  #passesInOutbox = new Map<string, number>();

  constructor(
    private readonly services: Services,
    private readonly workflows: Workflows,
    private readonly stopped: AbortSignal,
  ) {}

  /** Resolves once it has stopped. */
  async run(): Promise<void> {
    this.services.store.onWrite = (id, row) => this.#hear(id, row);
    await Promise.all([
      repeat('Dispatching notifications', () => this.#dispatchLeftEvents(), this.stopped, PASS_MS),
      repeat('Starting deliveries', () => this.#startLeftDeliveries(), this.stopped, PASS_MS),
    ]);
    await this.settled();
  }

  /** Resolves once the deliveries of what this worker has written so far are started. */
  async settled(): Promise<void> {
    await Promise.all(this.#underWay);
  }

  #hear(id: string, row: ConversationRow | undefined): void {
    const isDue = row ? this.services.agents.has(row.agent) && needsDispatch(row) : this.#hearsDeltas();
    if (!isDue || this.#due.has(id) || this.stopped.aborted) return;
    this.#due.add(id);
    const work = this.#dispatch(id, dispatch).finally(() => this.#underWay.delete(work));
    this.#underWay.add(work);
  }

  #hearsDeltas(): boolean {
    return [...this.services.agents.values()].flatMap(membersOf).some(({ hears }) => hears.has('text_delta'));
  }

  async #dispatchLeftEvents(): Promise<void> {
    const { store, agents } = this.services;
    const rows = (await conversationsToNotify(store.db)).filter(({ agent }) => agents.has(agent));
    const before = this.#passesInOutbox;
    this.#passesInOutbox = new Map();
    for (const row of rows) {
      if (this.stopped.aborted) return;
      const left = outboxOf(row).filter((offset) => {
        const passes = (before.get(`${row.id}:${offset}`) ?? 0) + 1;
        this.#passesInOutbox.set(`${row.id}:${offset}`, passes);
        // Most that stay are being retried, so they are looked at again only now and then.
        return passes % 30 === PASSES_IN_OUTBOX;
      });
      if (row.needs_dispatch) await this.#dispatch(row.id, dispatch);
      else if (left.length > 0)
        await this.#dispatch(row.id, (locked, agent) => dispatchFromOutbox(locked, agent, left));
    }
  }

  async #startLeftDeliveries(): Promise<void> {
    const { store, agents } = this.services;
    for (const delivery of await deliveriesToCheck(store.db, [...agents.keys()])) {
      if (this.stopped.aborted) return;
      await this.#start(delivery);
      await updateOpenDelivery(store.db, delivery, { check_at: nextCheck().toISOString() });
    }
  }

  /** What fails here is still in the store for a later pass. */
  async #dispatch(id: string, add: (locked: Locked, agent: Agent) => Promise<Delivery[]>): Promise<void> {
    try {
      const deliveries = await this.services.store.write(id, async (locked) => {
        this.#due.delete(id);
        const agent = this.services.agents.get(locked.row.agent);
        return agent ? add(locked, agent) : [];
      });
      await Promise.all(deliveries.map((delivery) => this.#start(delivery)));
    } catch (error) {
      this.#due.delete(id);
      Runtime.instance().logger.debug('Notifications could not be dispatched', { conversationId: id, error });
    }
  }

  #start(delivery: Delivery): Promise<void> {
    return startDelivery({ store: this.services.store, workflows: this.workflows }, delivery);
  }
}
