import type { Pending } from '../contract/status';
import type { Ruling } from '../contract/verdicts';

const VERDICTS: Record<Ruling['verdict'], string> = {
  accepted: 'Accepted.',
  queued: 'Queued. No worker answered, and the first that runs will act on it.',
  already_decided: 'That call has already been decided.',
  changed: 'The request has changed since it was shown. Look at it again.',
  expired: 'That call no longer waits: it expired or was given up.',
  unknown_call: 'No such call is waiting.',
  not_allowed: 'That is not yours to decide. It needs another person or another role.',
  closed: 'The conversation is closed.',
  invalid_input: 'Not accepted:',
  too_early: "The tool's timeout has not passed, so the write may still get through.",
};

/** `item` is what the signal was about, where that is known. */
export function explain({ verdict, problem }: Ruling, item?: Pending): string {
  if (problem && (verdict === 'already_decided' || verdict === 'too_early')) return problem;
  if (verdict === 'too_early' && item?.kind === 'unknown_outcome')
    return `${VERDICTS[verdict]} Try again from ${item.settledAt}.`;
  return [VERDICTS[verdict], problem].filter(Boolean).join(' ');
}
