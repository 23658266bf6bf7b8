import type { Call, Calls, ShownEvent } from './items';

/** Brings the line of the call that an event is about up to date. */
export function advanceCall(calls: Calls, event: ShownEvent): void {
  const call = 'toolUseId' in event && calls.get(event.toolUseId ?? '');
  if (!call) return;
  switch (event.type) {
    case 'approval_requested':
      call.progress = 'waiting';
      call.request = event;
      edit(call, event.edit);
      break;
    case 'decision':
      if (event.verdict === 'accepted' && event.decision === 'approve') edit(call, event.input);
      break;
    case 'job_started':
      call.progress = 'running';
      break;
    case 'outcome_unknown':
      call.progress = 'unknown';
      break;
    case 'tool_finished':
      call.progress = event.outcome;
      break;
    case 'late_finish':
      call.lateOutcome = event.outcome;
      break;
    default:
  }
}

function edit(call: Call, input: unknown): void {
  if (!input || JSON.stringify(input) === JSON.stringify(call.input)) return;
  call.originalInput ??= call.input;
  call.input = input;
}
