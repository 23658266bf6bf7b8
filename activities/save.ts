import { hash } from 'node:crypto';
import type { SaveInput } from '../contract/activities';
import type { EventBody } from '../contract/events';
import type { Batch, Draft, Entry, SaveResult } from '../contract/journal';
import { NOTICES } from '../contract/notices';
import type { Verdict } from '../contract/verdicts';
import { statusOf } from '../workflows/rules/status';
import { appendEvent, discardStreamingReply } from '../store/event-log';
import { findCall, readCall, toolUseOf, updateCall } from '../store/ledger';
import { replacePending } from '../store/pending';
import { saveSignal } from '../store/signals';
import type { Locked } from '../store/schema';
import { currentRun, fencedWrite } from './fence';
import { saveResultOf, type Services } from './services';

export function save(services: Services, { conversationId, batch }: SaveInput): Promise<SaveResult> {
  return fencedWrite(services.store, conversationId, async (locked) => {
    await saveBatch(services, locked, batch);
    return saveResultOf(services, locked.row);
  });
}

/** Each batch holds every entry that was not confirmed before it, so an older one has nothing to add. */
export async function saveBatch(services: Services, locked: Locked, batch: Batch): Promise<void> {
  const { row } = locked;
  if (batch.revision < row.revision) return;
  row.revision = batch.revision;
  if (services.agents.get(row.agent)?.notify) row.outbox ??= '[]';

  if (row.asking_step !== batch.asking) {
    Object.assign(row, { asking_step: batch.asking, asking_attempt: 0 });
    await discardStreamingReply(locked);
  }
  for (const entry of batch.entries) await saveEntry(services, locked, entry);

  if (batch.snapshot) {
    const status = statusOf(batch.snapshot);
    row.snapshot = JSON.stringify(batch.snapshot);
    row.status = JSON.stringify(status);
    row.handoff_since = status.handoff?.since ?? null;
    for (const { kind, tool, since } of await replacePending(locked, status.pending)) {
      const waited = Math.max(0, Date.now() - Date.parse(since)) / 1_000;
      if (kind === 'approval') services.metrics.approvalWait.observe({ agent: row.agent, tool }, waited);
    }
  }
}

async function saveEntry(services: Services, locked: Locked, { took, ...entry }: Entry): Promise<void> {
  let { receipt } = entry;
  if (entry.event) {
    const event = await complete(services, locked, entry.event);
    const key = hash('sha256', JSON.stringify([currentRun().runId, entry]), 'base64url').slice(0, 22);
    if (await appendEvent(locked, event, key)) measure(services, locked.row.agent, event, took);
    const gateClosed = gateClosedBy(event);
    if (gateClosed && 'toolUseId' in event && event.toolUseId)
      await updateCall(locked, event.toolUseId, { gate_closed: gateClosed });
    if (receipt && 'verdict' in event) receipt = { ...receipt, verdict: event.verdict };
  }
  if (receipt) await saveSignal(locked, receipt);
}

function measure({ metrics }: Services, agent: string, event: EventBody, took: number | undefined): void {
  if (event.type === 'outcome_unknown') metrics.unknownOutcomes.inc({ agent, tool: event.tool });
  if (event.type === 'turn_ended' && took !== undefined)
    metrics.turn.observe({ agent, ending: event.reason }, took / 1_000);
}

/** Fills in what the workflow does not hold. */
async function complete({ agents }: Services, locked: Locked, draft: Draft): Promise<EventBody> {
  switch (draft.type) {
    case 'notice': {
      const { tool = '', ...notice } = draft;
      const template = (agents.get(locked.row.agent)?.notices ?? NOTICES)[draft.kind];
      return { ...notice, text: template.replaceAll('{request}', () => tool.replaceAll(/[_-]/g, ' ')) };
    }
    case 'approval_requested':
      return { ...draft, input: toolUseOf(await readCall(locked, draft.toolUseId)).input };
    case 'withdrawal':
    case 'decision': {
      const closed = draft.verdict === 'unknown_call' && (await findCall(locked, draft.toolUseId))?.gate_closed;
      return closed ? { ...draft, verdict: closed } : draft;
    }
    default:
      return draft;
  }
}

/** What later decisions on the event's call are told, if the event closes its gate. */
function gateClosedBy(event: EventBody): Verdict | undefined {
  if (event.type === 'decision' && event.verdict === 'accepted') return 'already_decided';
  if (event.type === 'tool_finished' && ['expired', 'withdrawn', 'interrupted'].includes(event.outcome))
    return 'expired';
  return undefined;
}
