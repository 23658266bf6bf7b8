import { z } from 'zod';
import { APPROVE, REJECT, shownRequest, type ShownRequest } from '../buttons';
import { decisionId, type Clicker } from '../private-notes';
import type { SlackUser } from './admit';
import { REASON } from './reject-modal';

/** A press of one of a card's buttons, or the submission of its modal. */
export type Click = {
  /** Of the decision that it makes. */
  id: string;
  user: SlackUser;
  clicker: Clicker;
  /** Of the card. */
  ts?: string;
  shown: ShownRequest;
} & ({ wants: 'approve' } | { wants: 'modal'; triggerId: string } | { wants: 'reject'; reason?: string });

const slackId = z.string().regex(/^\w{1,40}$/);
const envelope = z.object({
  type: z.string(),
  actions: z.array(z.object({ action_id: z.string().optional() })).optional(),
  view: z.object({ callback_id: z.string().optional() }).optional(),
});
const sender = z.object({
  user: z.object({ id: slackId, team_id: z.string().optional() }),
  team: z.object({ id: z.string() }).nullish(),
});
const press = z.object({
  channel: z.object({ id: slackId }),
  container: z.object({ message_ts: z.string().optional() }).optional(),
  trigger_id: z.string().default(''),
  actions: z.tuple([z.object({ value: z.string() })]),
});
const submission = z.object({
  view: z.object({
    private_metadata: z.string(),
    state: z.object({
      values: z.object({ [REASON]: z.object({ [REASON]: z.object({ value: z.string().nullish() }) }) }),
    }),
  }),
});
const modalCard = z.object({ shown: shownRequest, channel: slackId, ts: z.string().optional() });

/** Gives nothing for what needs only an acknowledgement, such as the link to the desk. Throws if it is malformed. */
export function parseClick(body: Buffer): Click | undefined {
  const form = new URLSearchParams(body.toString());
  if (form.has('ssl_check')) return undefined;
  const payload: unknown = JSON.parse(form.get('payload') ?? '');
  const { type, actions, view } = envelope.parse(payload);
  const action = type === 'block_actions' ? actions?.[0]?.action_id : undefined;

  const from = (channel: string) => {
    const { user, team } = sender.parse(payload);
    const clicker = { channel, user: user.id };
    return { id: decisionId(clicker, body), user: { id: user.id, teamId: user.team_id ?? team?.id }, clicker };
  };
  if (action === APPROVE || action === REJECT) {
    const { channel, container, trigger_id, actions } = press.parse(payload);
    const shown = shownRequest.parse(JSON.parse(actions[0].value));
    const click = { ...from(channel.id), ts: container?.message_ts, shown };
    return action === APPROVE ? { ...click, wants: 'approve' } : { ...click, wants: 'modal', triggerId: trigger_id };
  }
  if (type !== 'view_submission' || view?.callback_id !== REJECT) return undefined;
  const { private_metadata, state } = submission.parse(payload).view;
  const { shown, channel, ts } = modalCard.parse(JSON.parse(private_metadata));
  const reason = state.values[REASON][REASON].value?.trim() || undefined;
  return { ...from(channel), ts, shown, wants: 'reject', reason };
}
