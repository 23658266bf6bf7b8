import { entriesIn, stateIfOpen, statesIn } from './coverage-of-state';
import type { ReadEvent } from './read-history';

/** The approvals that were accepted, what they left out, and the point that their request had reached. */
export function* approvalCoverage(events: ReadEvent[]): Generator<string> {
  const states = statesIn(events);
  const requests = new Map();
  for (const { event } of entriesIn(events)) {
    if (event?.type === 'approval_requested') requests.set(event.toolUseId, event);
    if (event?.type !== 'decision' || event.decision !== 'approve' || event.verdict !== 'accepted') continue;
    const request = requests.get(event.toolUseId);
    if (!request) continue;
    if (!event.roles && event.by !== states[0].principalId) yield `approval:without-roles:for-${request.from}`;
    yield `approval:${event.version ? 'with' : 'without'}-version:${pointOf(request)}`;
  }

  for (const { approval } of states.flatMap(({ calls }) => calls)) {
    const staff = approval?.progress?.steps.flatMap(({ from, approvedBy }) => (from === 'staff' ? approvedBy : []));
    if (staff && new Set(staff).size < staff.length) yield 'approval:one-person-at-two-staff-steps';
  }

  for (const { toolUseId, stage } of stateIfOpen(events)?.calls ?? []) {
    if (stage.is !== 'waiting' || !requests.has(toolUseId)) continue;
    yield `end:open:waiting:${pointOf(requests.get(toolUseId))}`;
    if (stage.progress?.steps.some(({ from, approvedBy }) => from === 'staff' && approvedBy.length > 0))
      yield 'end:open:waiting:approved-by-some-staff';
  }
}

const pointOf = ({ change, step = 1 }) => change ?? (step > 1 ? 'later-step' : 'first-step');
