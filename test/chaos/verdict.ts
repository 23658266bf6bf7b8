import { requestsOf, resultsSent } from './claude';

const CARRIED_OUT = ['done', 'repeated'];
const NOT_CARRIED_OUT = ['failed', 'rejected', 'expired', 'withdrawn', 'interrupted'];

export const count = (list, test) => list.filter(test).length;

/** Counts each broken promise. Payments come from the backend, and what Claude read from the fake's own record. */
export function countViolations(conversations, { backend, claude }) {
  const read = new Set(
    claude.requests.flatMap(({ body }) => body.messages.flatMap(({ content }) => content.map(({ text }) => text))),
  );
  const all = conversations.map((one) => ({ ...one, paid: backend.timesPaid(one.customer) }));
  const settled = all.filter(({ events }) => events).map((one) => ({ ...one, told: whatWasTold(one, claude) }));

  // A write that was claimed and then lost is never run again, so staff may have to say that it did not happen.
  // That is the only good reason here: these tools never refuse, and an outage of ours is no reason.
  const hasReason = ({ events }) =>
    events.some(({ type, happened, verdict }) => type === 'resolution' && !happened && verdict === 'accepted');
  // "The window that remains" in docs/reliability.md: it got through after staff had looked, and they are told so.
  const finishedLate = (one) => hasReason(one) && one.events.some(({ type }) => type === 'late_finish');
  const wasRejected = ({ events }) => events.some(({ outcome }) => outcome === 'rejected');

  return {
    'accepted messages that Claude never read': count(
      settled.flatMap(({ sent }) => sent),
      (text) => !read.has(text),
    ),
    'approvals with neither the write nor a reason': count(
      settled,
      (one) => one.decision === 'approve' && one.paid === 0 && !hasReason(one),
    ),
    'rejections not carried out': count(settled, (one) => one.decision === 'reject' && !wasRejected(one)),
    'unapproved effects': count(all, ({ decision, paid }) => decision === 'reject' && paid > 0),
    'effects applied twice': count(all, ({ paid }) => paid > 1),
    'told "not carried out", but paid': count(
      settled,
      (one) => one.paid > 0 && one.told.notCarriedOut && !finishedLate(one),
    ),
    'told "carried out", but not paid': count(settled, ({ paid, told }) => paid === 0 && told.carriedOut),
    'told of no outcome': count(settled, ({ told }) => !told.carriedOut && !told.notCarriedOut),
    'requests that Claude refused with 400': claude.problems.length,
    'event streams with a gap or a repeat': count(settled, ({ events }) =>
      events.some(({ offset }, index) => offset !== index + 1),
    ),
    'conversations not settled': all.length - settled.length,
  };
}

/** What anyone was ever told: Claude in a result, staff in an event, or the customer in a notice. */
function whatWasTold({ customer, tool, events }, claude) {
  const outcomes = [
    ...resultsSent(requestsOf(claude, customer), tool).map(({ is_error }) => (is_error ? 'failed' : 'done')),
    ...events.filter((event) => event.type === 'tool_finished' && event.tool === tool).map(({ outcome }) => outcome),
    ...events.filter(({ type }) => type === 'notice').map(({ kind }) => kind),
  ];
  return {
    carriedOut: outcomes.some((outcome) => CARRIED_OUT.includes(outcome)),
    notCarriedOut: outcomes.some((outcome) => NOT_CARRIED_OUT.includes(outcome)),
  };
}
