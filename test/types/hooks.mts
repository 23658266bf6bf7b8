// Never run. A hook that was written with a plain `Notification` must compile as it did in the first release.
import { defineAgent, type Notification } from 'holdline';

function notify({ event }: Notification) {
  if (event.type === 'reply' || event.type === 'notice' || event.type === 'staff_message') return event.text;
  if (event.type === 'approval_requested' || event.type === 'approval_reminder') return event.summary;
  if (event.type === 'outcome_unknown') return event.toolUseId;
  return event.cause;
}

const agent = { name: 'support', model: 'claude-sonnet-5-6', system: 'You help customers.' };

defineAgent({ ...agent, notify });
// @ts-expect-error -- the hook is not ready for this type
defineAgent({ ...agent, notify, notifyOn: ['rated'] });
