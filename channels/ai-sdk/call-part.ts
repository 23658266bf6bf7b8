import type { CallInput, CallPart, EventOf } from './message';

type CallEvent = EventOf<'tool_called' | 'approval_requested' | 'job_started' | 'outcome_unknown' | 'tool_finished'>;

/** A call as its newest event leaves it. */
export function callPart(event: CallEvent, asked: CallInput['request']): CallPart {
  const request = event.type === 'approval_requested' ? event : asked;
  const input = { progress: progressAfter(event), request };
  const call = {
    type: `tool-${event.tool}`,
    toolCallId: event.toolUseId,
    title: request?.summary,
    providerExecuted: true,
    input,
  } as const;
  // Each asking has an id of its own, so an answer to earlier terms cannot count for later ones.
  const id = `${event.toolUseId}:${request?.offset ?? 0}`;

  switch (input.progress) {
    case 'waiting':
    case 'running':
    case 'unknown':
      return input.progress === 'waiting' && request?.from === 'customer'
        ? { ...call, state: 'approval-requested', approval: { id } }
        : { ...call, state: 'input-available' };
    case 'done':
    case 'repeated':
      return { ...call, state: 'output-available', output: { outcome: input.progress } };
    case 'failed':
    case 'interrupted':
      return { ...call, state: 'output-error', errorText: input.progress };
    case 'rejected':
    case 'expired':
    case 'withdrawn':
      return { ...call, state: 'output-denied', approval: { id, approved: false } };
  }
}

function progressAfter(event: CallEvent): CallInput['progress'] {
  if (event.type === 'tool_finished') return event.outcome;
  if (event.type === 'outcome_unknown') return 'unknown';
  return event.type === 'approval_requested' ? 'waiting' : 'running';
}
