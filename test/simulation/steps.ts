import { carryOver, gateOf, openStep } from '../../workflows/rules/approval-steps';
import { entriesWhere, is } from './log';

const GATE = { summary: 'Rebook', expiresAfter: 20_000, approvedBy: [] };

/** The customer confirms a fare, and then two of the staff agree to it. */
export const stepsAt = (fare) => [
  { ...GATE, position: 0, from: 'customer', count: 1, terms: `${fare}` },
  { ...GATE, position: 1, from: 'staff', count: 2, terms: `${fare}`, escalate: { after: 1_000, role: 'manager' } },
];

/** What an activity reports, unless the approval covers this fare. */
export function requestAt(fare, approval = undefined) {
  const steps = carryOver(approval?.progress.steps ?? [], stepsAt(fare));
  const progress = { steps, version: (approval?.progress.version ?? 0) + 1, edit: approval?.input };
  return openStep(steps) && { kind: 'needs_approval', gate: gateOf(openStep(steps)), progress };
}

/** By the event log alone: who has approved this input at this fare, having been shown the fare. */
export function approversOf(run, { toolUseId, approval, fare }) {
  const approvals = entriesWhere(run, is('decision', { toolUseId, decision: 'approve', verdict: 'accepted' }));
  const sinceEdit = approvals.slice(
    Math.max(
      0,
      approvals.findLastIndex(({ event }) => event.input),
    ),
  );
  return sinceEdit.flatMap(({ event, before }) => {
    const shown = before().findLast(is('approval_requested', { toolUseId })).event;
    const isSameInput = (event.input ?? shown.edit)?.amount === approval.input?.amount;
    const isCurrent = (event.version ?? shown.version) === shown.version;
    return shown.terms === fare && isSameInput && isCurrent ? [`${shown.from} ${event.by}`] : [];
  });
}
