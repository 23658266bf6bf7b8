import { createHmac, randomUUID } from 'node:crypto';
import { buttonsOf } from './fake-slack';

export const SIGNING_SECRET = 'test-signing-secret';

const sender = (user) => ({ user: { id: user, team_id: 'T1' }, team: { id: 'T1' }, trigger_id: randomUUID() });

/** Slack's payload for a press of the button whose label starts with `label`. */
export function press(card, label, user) {
  const button = buttonsOf(card).find(({ text }) => text.text.startsWith(label));
  if (!button) throw new Error(`The card "${card.text}" has no button "${label}".`);
  return {
    type: 'block_actions',
    ...sender(user),
    channel: { id: card.channel },
    container: { type: 'message', channel_id: card.channel, message_ts: card.ts },
    message: card,
    actions: [{ ...button, block_id: 'x1', action_ts: String(Date.now() / 1_000) }],
  };
}

/** Slack's payload for a modal that is submitted with `value` in its one field. */
export function submit(view, value, user) {
  const { block_id, element } = view.blocks.find(({ type }) => type === 'input');
  const values = { [block_id]: { [element.action_id]: { type: element.type, value } } };
  return { type: 'view_submission', ...sender(user), view: { ...view, state: { values } } };
}

/** The request as Slack sends it, for `fetch` or `new Request`. A payload that is text is the whole body. */
export function signed(payload, { secret = SIGNING_SECRET, at = Date.now() } = {}) {
  const body = typeof payload === 'string' ? payload : `payload=${encodeURIComponent(JSON.stringify(payload))}`;
  const timestamp = String(Math.floor(at / 1_000));
  const headers = {
    'content-type': 'application/x-www-form-urlencoded',
    'x-slack-request-timestamp': timestamp,
    'x-slack-signature': `v0=${createHmac('sha256', secret).update(`v0:${timestamp}:${body}`).digest('hex')}`,
  };
  return { method: 'POST', headers, body };
}
