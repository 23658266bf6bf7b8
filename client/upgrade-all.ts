import { randomUUID } from 'node:crypto';
import { Semaphore } from 'async-mutex';
import { noSuchAgent } from '../contract/agent-names';
import { listAgents } from '../store/agents';
import { markForUpgrade, ownRunOf, readConversation, storedSnapshot } from '../store/conversations/conversations';
import { UnknownConversationError } from '../store/errors';
import { listConversations, type ConversationFilter } from '../store/conversations/list-conversations';
import type { Deployment } from './deployment';
import { InvalidInputError } from './errors';
import * as schemas from './input-schemas';
import { isOwnRun } from './temporal/own-run';
import { parseInput } from './parse-input';
import { sendSignal } from './signals/send-signal';
import { savedStatus } from './status';

export type UpgradeFilter = Pick<ConversationFilter, 'agent' | 'tenant'>;

export interface UpgradeReport {
  /** How many will use the current prompt and tools from their next turn on. */
  upgraded: number;
  /** How many needed nothing, because they are closed or erased, or have not begun. */
  skipped: number;
  failed: { conversationId: string; problem: string }[];
}

const REFUSAL = 'Nothing was upgraded: ';
const A_PAGE = 100;
const AT_ONCE = 8;

export async function upgradeAll(deployment: Deployment, given: UpgradeFilter): Promise<UpgradeReport> {
  const { store, workflows } = deployment;
  const filter = { ...parseInput(schemas.upgradeFilter, given, REFUSAL), limit: A_PAGE };
  let page = await listConversations(store.db, filter);
  if (page.length === 0 && filter.agent) {
    const known = await listAgents(store.db);
    if (!known.includes(filter.agent)) throw new InvalidInputError(REFUSAL + noSuchAgent(filter.agent, known));
  }

  const report: UpgradeReport = { upgraded: 0, skipped: 0, failed: [] };
  const room = new Semaphore(AT_ONCE);
  const upgradeAndCount = (conversationId: string) =>
    upgradeOne(deployment, conversationId).then(
      (outcome) => report[outcome]++,
      (error: unknown) => {
        if (error instanceof UnknownConversationError) report.skipped++;
        else report.failed.push({ conversationId, problem: (error as Error).message });
      },
    );
  for (; page.length > 0; page = await listConversations(store.db, filter, page.at(-1))) {
    // Without Temporal, each of them would fail only after its own timeout.
    await workflows.ping();
    await Promise.all(page.map(({ id }) => room.runExclusive(() => upgradeAndCount(id))));
  }
  return report;
}

export function sendUpgrade(deployment: Deployment, id: string): Promise<void> {
  return sendSignal(deployment, id, { name: 'upgrade', payload: { id: randomUUID() } });
}

/** A signal would start a run for each dormant conversation. Those get a mark in the snapshot that their next run loads. */
async function upgradeOne(deployment: Deployment, id: string): Promise<'upgraded' | 'skipped'> {
  const { store, workflows } = deployment;
  const row = await readConversation(store.scope(id));
  const { state } = savedStatus(row);
  if (state === 'closed' || (state !== 'working' && !storedSnapshot(row)?.transcript.head)) return 'skipped';

  const before = await workflows.describe(id);
  const isAwake = before?.isOpen && (await isOwnRun(workflows, before, ownRunOf(row)));
  const isMarked = !isAwake && (await store.write(id, (locked) => Promise.resolve(markForUpgrade(locked))));
  // A run that has begun meanwhile may have loaded the snapshot without the mark.
  if (!isMarked || (await workflows.describe(id))?.runId !== before?.runId) await sendUpgrade(deployment, id);
  return 'upgraded';
}
