import { inWords, timeOf } from '../format';
import { line, type NameOf, type Note, type ShownEvent } from './items';
import { unlessAccepted } from './staff-call-lines';

const STOPS = {
  retry: 'Reply stopped, to be written again',
  replace: 'Reply stopped and replaced',
  hand_over: 'Reply stopped, and passed to the team',
};
export const HANDOFF_CAUSES = {
  agent: 'the assistant asked for a person',
  budget: 'the assistant ran out of budget',
  check: 'a check stopped a reply',
  staff: 'staff took over',
};

/** What staff read between the messages, apart from what is about a call. */
export function staffLine(event: ShownEvent, all: ShownEvent[], nameOf: NameOf): string | undefined {
  switch (event.type) {
    case 'job_started':
      return `${inWords(event.tool)} has started a job · expires ${timeOf(event.expiresAt)}`;
    case 'follow_up_cancelled': {
      const set = all.filter((one) => one.type === 'follow_up_set').find(({ id }) => id === event.followUpId);
      return line('Follow-up cancelled', set?.text);
    }
    case 'principal_updated':
      return line('Customer details changed', JSON.stringify(event.attributes), unlessAccepted(event), event.problem);
    case 'handoff':
      return event.by
        ? `${nameOf(event.by)} took over`
        : line(`Passed to the team: ${HANDOFF_CAUSES[event.cause]}`, event.reason);
    case 'handoff_reminder':
      return `Reminder: nobody has come since ${timeOf(event.since)}`;
    case 'handback':
      return line('Handed back to the assistant', nameOf(event.by));
    case 'budget_raised':
      return `${nameOf(event.by)} raised the budget`;
    case 'turn_ended':
      return event.reason === 'interrupted' ? 'Stopped' : line(event.cause?.message, event.cause?.requestId);
    case 'closed':
      return event.by && event.outcome
        ? line(`${nameOf(event.by)} closed it as ${event.outcome}`, event.note)
        : 'Closed';
    case 'rated':
      return line(`Rated ${event.score} of 5`, event.comment);
    default:
      return undefined;
  }
}

export function staffNote(event: ShownEvent): Omit<Note, 'kind'> | undefined {
  switch (event.type) {
    case 'news':
      return { title: event.from === 'agent' ? 'Follow-up due' : 'News', text: event.text };
    case 'follow_up_set':
      return { title: `Follow-up set for ${timeOf(event.dueAt)}`, text: event.text };
    case 'reply_stopped':
      return { title: STOPS[event.action], text: event.text, reason: event.reason };
    case 'handback':
      return event.note ? { title: 'Note for the assistant', text: event.note } : undefined;
    default:
      return undefined;
  }
}
