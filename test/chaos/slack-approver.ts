import { APPROVE } from '../../channels/slack/buttons';
import { poll, waitAtMost } from '../../contract/retry';
import { buttonsOf } from '../support/fake-slack';
import { press, signed } from '../support/slack-clicks';
import { otherThan, tenantOf } from './tenants';

export const isOutsider = (by: string, customer: string) => by === `director of ${otherThan(tenantOf(customer))}`;

/** Another tenant's director presses Approve. Then the customer's own double-clicks it, until the decision shows. */
export async function approveInSlack(customer: string, chat, request, { cluster, listeners, note, patienceMs }) {
  const isForRequest = ({ action_id, value }) => {
    const shown = action_id === APPROVE && JSON.parse(value);
    return shown.toolUseId === request.toolUseId && shown.version === request.version;
  };
  const card = await poll(() => listeners.cards().find((one) => buttonsOf(one).some(isForRequest)), {
    delayMs: 200,
    deadline: Date.now() + patienceMs,
  });
  if (!card) throw new Error('No card in Slack came to show the request.');

  async function click(tenant: string) {
    const payload = press(card, 'Approve', `U${tenant.toUpperCase()}`);
    const send = () => fetch(cluster.slackAppUrl, signed(payload)).catch(() => undefined);
    await poll(async () => (await send())?.ok, { delayMs: 1_000 });
    note('clicks in Slack');
  }

  const tenant = tenantOf(customer);
  await click(otherThan(tenant));
  const decided = chat.seen(
    ({ type, by, verdict, offset }) =>
      type === 'decision' && by === `director of ${tenant}` && verdict === 'accepted' && offset > request.offset,
  );
  do await Promise.all([click(tenant), click(tenant)]);
  while (!(await waitAtMost(5_000, decided)));
  note('approvals in Slack');
}
