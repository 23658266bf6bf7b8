import type { Outcome } from '../store/events';
import type { NoticeKind } from '../agent/notices';
import { isSilenced } from './handoff';
import { emit, type Call, type Gate, type Result, type Stage, type State, type Write } from './state';

const NOTICE_OF: Record<Outcome, NoticeKind> = {
  done: 'done',
  repeated: 'done',
  failed: 'failed',
  interrupted: 'failed',
  rejected: 'rejected',
  expired: 'expired',
  withdrawn: 'withdrawn',
};

/** What a tool activity found. `write` is absent for a read. */
export type CallReport = { write?: Write } & (
  | { kind: 'closed'; outcome: Extract<Outcome, 'done' | 'failed' | 'repeated'> }
  | { kind: 'needs_approval'; gate: Gate }
  | { kind: 'ready' }
  | { kind: 'unknown'; settledIn: number }
);

export function applyReport(state: State, call: Call, report: CallReport, now: number): void {
  if (!state.calls.includes(call)) return;
  call.write ??= report.write;
  const twin = call.stage.is === 'new' && !hasRun(report) && findTwin(state, call);
  if (twin) return closeCall(state, call, { outcome: 'repeated', twin: twin.toolUseId });

  const { toolUseId, tool } = call;
  switch (report.kind) {
    case 'closed':
      return closeCall(state, call, { outcome: report.outcome, reason: call.approval?.reason });
    case 'ready':
      call.stage = { is: 'ready' };
      return;
    case 'needs_approval': {
      call.stage = { is: 'waiting', gate: report.gate, since: now };
      delete call.approval;
      return emit(state, { type: 'approval_requested', toolUseId, tool, ...termsOf(call.stage) });
    }
    case 'unknown':
      if (call.stage.is === 'unknown') {
        call.stage.recheck = 'done';
        return;
      }
      call.stage = { is: 'unknown', since: now, settledAt: now + report.settledIn, recheck: 'later' };
      emit(state, { type: 'outcome_unknown', toolUseId, tool });
      return emit(state, { type: 'notice', kind: 'unknown', toolUseId, tool });
  }
}

/** Gives the call its result, which goes to Claude in the next round. */
export function closeCall(state: State, call: Call, result: Omit<Result, 'toolUseId'>): void {
  const { toolUseId, tool } = call;
  const { outcome } = result;
  state.calls = state.calls.filter((open) => open !== call);
  const late = !isSilenced(state) && (!state.turn || call.running !== undefined);
  state.transcript.results.push({ toolUseId, ...result, ...(late && { late }) });
  if (call.write && !result.twin) state.writes.push({ toolUseId, tool, outcome, ...call.write, told: false });
  emit(state, { type: 'tool_finished', toolUseId, tool, outcome });
  if (isSilenced(state)) tellOutcomes(state);
}

/** Tells the customer, in fixed words, what Claude will not get to. */
export function tellOutcomes(state: State): void {
  for (const write of state.writes.filter(({ told }) => !told)) {
    emit(state, { type: 'notice', kind: NOTICE_OF[write.outcome], toolUseId: write.toolUseId, tool: write.tool });
    write.told = true;
  }
}

/** What an approver is shown. */
export function termsOf({ gate: { from, role, summary, expiresAfter }, since }: Extract<Stage, { is: 'waiting' }>) {
  return { from, role, summary, expiresAt: new Date(since + expiresAfter).toISOString() };
}

/** Writes run one at a time, and never ahead of an earlier write of the same reply. */
export function nextToRun(calls: Call[]): Call | undefined {
  const isHeldUp = (call: Call, index: number) =>
    call.write && calls.slice(0, index).some((earlier) => earlier.write && earlier.round === call.round);
  return (
    calls.find((call) => call.stage.is === 'running') ??
    calls.find((call, index) => call.stage.is === 'ready' && !isHeldUp(call, index))
  );
}

/** Closes those of `calls` for which nothing has been promised. What was approved or has started goes on. */
export function abandonCalls(state: State, calls: Call[]): void {
  for (const call of calls) {
    const { stage, approval } = call;
    if (stage.is === 'new' || stage.is === 'waiting' || (stage.is === 'ready' && !approval))
      closeCall(state, call, { outcome: 'interrupted' });
  }
}

export function deadlineOf({ stage }: Call): number {
  if (stage.is === 'waiting') {
    const { expiresAfter, remindAfter = expiresAfter } = stage.gate;
    return stage.since + (stage.reminded ? expiresAfter : remindAfter);
  }
  return stage.is === 'unknown' && stage.recheck === 'later' ? stage.settledAt : Infinity;
}

export function applyDeadlines(state: State, now: number): void {
  for (const call of state.calls.filter((open) => deadlineOf(open) <= now)) {
    const { stage, toolUseId, tool } = call;
    if (stage.is === 'unknown') stage.recheck = 'now';
    else if (stage.is === 'waiting' && now < stage.since + stage.gate.expiresAfter) {
      stage.reminded = true;
      emit(state, { type: 'approval_reminder', toolUseId, tool, ...termsOf(stage) });
    } else closeCall(state, call, { outcome: 'expired' });
  }
}

function hasRun(report: CallReport): boolean {
  return report.kind === 'unknown' || (report.kind === 'closed' && report.outcome === 'done');
}

/** An earlier call that asked for the same write, and is still open or succeeded in this turn. */
function findTwin(state: State, call: Call): { toolUseId: string } | undefined {
  const fingerprint = call.write?.fingerprint;
  if (!fingerprint) return undefined;
  const isSame = (write?: Write) => write?.fingerprint === fingerprint || write?.edited === fingerprint;
  return (
    state.calls.find((other) => other !== call && isSame(other.write)) ??
    state.writes.find((write) => isSame(write) && ['done', 'repeated'].includes(write.outcome))
  );
}
