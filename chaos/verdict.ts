/** Counts each broken promise. Payments come from the backend, and what Claude read from the fake's own record. */
export function countViolations(conversations, { backend, claude }) {
  const read = new Set(
    claude.requests.flatMap(({ body }) => body.messages.flatMap(({ content }) => content.map(({ text }) => text))),
  );
  const all = conversations.map((one) => ({ ...one, paid: backend.timesPaid(one.customer) }));
  const settled = all.filter(({ events }) => events);
  const count = (list, test) => list.filter(test).length;
  const outcomeOf = ({ events }) => events.find(({ type }) => type === 'tool_finished')?.outcome;

  // A write that was claimed and then lost is never run again, so staff may have to say that it did not happen.
  const wasSettledAsUndone = ({ events }) =>
    events.some(({ type, happened, verdict }) => type === 'resolution' && !happened && verdict === 'accepted');
  const wasObeyed = (one) =>
    one.decision === 'reject' ? outcomeOf(one) === 'rejected' : one.paid > 0 || wasSettledAsUndone(one);

  return {
    'accepted messages that Claude never read': count(
      settled.flatMap(({ sent }) => sent),
      (text) => !read.has(text),
    ),
    'accepted decisions not carried out': count(settled, (one) => !wasObeyed(one)),
    'unapproved effects': count(all, ({ decision, paid }) => decision === 'reject' && paid > 0),
    'effects applied twice': count(all, ({ paid }) => paid > 1),
    'outcomes that the backend contradicts': count(
      settled,
      (one) => (outcomeOf(one) === 'done') !== one.paid > 0 && !one.events.some(({ type }) => type === 'late_finish'),
    ),
    'requests that Claude refused with 400': claude.problems.length,
    'event streams with a gap or a repeat': count(settled, ({ events }) =>
      events.some(({ offset }, index) => offset !== index + 1),
    ),
    'conversations not settled': all.length - settled.length,
  };
}
