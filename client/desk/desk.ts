import { waitAtMost } from '../../contract/retry';
import type { Principal } from '../../contract/principal';
import type { StaffTool } from '../../contract/staff-tools';
import { readStaffTools } from '../../store/agents';
import { countCases } from '../../store/cases/count-cases';
import type { FoundCase } from '../../store/cases/case-list';
import { findCases } from '../../store/cases/find-cases';
import { claimCase, markRead, releaseCase } from '../../store/cases/marks';
import { saveStaffName } from '../../store/cases/staff';
import { readConversation } from '../../store/conversations/conversations';
import { listConversations } from '../../store/conversations/list-conversations';
import { UnknownConversationError } from '../../store/errors';
import { callsElsewhere } from '../../store/ledger/reservations/elsewhere';
import type { Locked } from '../../store/schema';
import type { Store } from '../../store/store';
import { readCasePage } from './case-pages';
import type { Case, CaseCounts, CaseFilter, CasePage, Claim } from '../../contract/cases';
import { describeCases } from './describe-cases';
import * as schemas from '../input-schemas';
import { parseInput } from '../parse-input';

export interface DeskOptions {
  staffId: string;
  /** Only this tenant's cases. With null, only those that have none. */
  tenant?: string | null;
}

/** How long a search waits for the index to catch up. Only a store that has just been upgraded needs longer. */
const INDEXING_MS = 2_000;

/** The queue as one member of staff works it. Their own conversations are not in it. */
export class Desk {
  readonly #store: Store;
  readonly #viewer: DeskOptions;

  constructor(store: Store, viewer: DeskOptions) {
    this.#store = store;
    this.#viewer = viewer;
  }

  async cases(filter: CaseFilter = {}): Promise<CasePage> {
    const { view = 'all', ...query } = parseInput(schemas.caseFilter, filter, 'Cases cannot be listed: ');
    if (query.figure ?? query.topic) await this.#store.updateTallies();
    const isComplete =
      !query.q ||
      (await waitAtMost(
        INDEXING_MS,
        this.#store.indexWords().then(() => true),
      ));
    const { rows, next, previous } = await readCasePage(this.#store.db, this.#viewer, { view, ...query });
    const items = await describeCases(this.#store.db, rows);
    return { items, next, previous, ...(!isComplete && { incomplete: true }) };
  }

  async counts(filter: { agent?: string } = {}): Promise<CaseCounts> {
    const { agent } = parseInput(schemas.countFilter, filter, 'Cases cannot be counted: ');
    return countCases(this.#store.db, this.#viewer, agent);
  }

  async case(id: string): Promise<Case> {
    const [described] = await describeCases(this.#store.db, [await this.#find(id)]);
    if (!described) throw new UnknownConversationError(id);
    const row = await readConversation(this.#store.scope(id));
    return { ...described, elsewhere: await callsElsewhere(this.#store.db, row, Date.now()) };
  }

  /** The tools that `runTool` takes in this case. */
  async tools(id: string): Promise<StaffTool[]> {
    return readStaffTools(this.#store.db, (await this.#find(id)).agent);
  }

  /** @internal The customer as their newest conversation has them, with this agent if they have one with it. */
  async lastPrincipal(principalId: string, agent: string): Promise<Principal | undefined> {
    const theirs = { tenant: this.#viewer.tenant, principalId, limit: 1 };
    for (const filter of [{ ...theirs, agent }, theirs]) {
      const [last] = await listConversations(this.#store.db, filter);
      if (last) return JSON.parse(last.principal) as Principal;
    }
    return undefined;
  }

  /** Tells colleagues who works on a case, and stops none of them. Gives the claim that holds, which may be another's. */
  async claim(id: string, options: { force?: boolean } = {}): Promise<Claim> {
    const { force = false } = parseInput(schemas.claimOptions, options, 'The case was not claimed: ');
    return this.#write(id, (locked) => claimCase(locked, this.#viewer.staffId, force));
  }

  /** Gives up one's own claim. */
  release(id: string): Promise<void> {
    return this.#write(id, (locked) => releaseCase(locked, this.#viewer.staffId));
  }

  /** Notes that the events up to `offset` have been seen. */
  async markRead(id: string, offset: number): Promise<void> {
    parseInput(schemas.offset, offset, 'The case was not marked as read, for its offset: ');
    await this.#write(id, (locked) => markRead(locked, this.#viewer.staffId, offset));
  }

  /** Sets the name that `client.staffNames` gives. With `staffOnly` it is kept from customers, and replaces no name that they see. */
  async setName(name: string, { staffOnly = false }: { staffOnly?: boolean } = {}): Promise<void> {
    const { tenant, staffId } = this.#viewer;
    const parsed = parseInput(schemas.staffName, name, 'The name was not set: ');
    await saveStaffName(this.#store.db, tenant, staffId, parsed, staffOnly);
  }

  async #find(id: string): Promise<FoundCase> {
    parseInput(schemas.conversationId, id, "A conversation's id is text: ");
    const query = { id, view: 'all', order: 'activity' } as const;
    const [found] = await findCases(this.#store.db, this.#viewer, query, { direction: 'after', limit: 1 });
    if (!found) throw new UnknownConversationError(id);
    return found;
  }

  async #write<T>(id: string, work: (locked: Locked) => Promise<T>): Promise<T> {
    await this.#find(id);
    return this.#store.write(id, work);
  }
}
