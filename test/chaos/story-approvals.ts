import { accepted } from './conversation';

/** The customer confirms a price, the request escalates, and two managers approve, the last perhaps `inSlack`. */
export async function passApprovals(chat, { beforeLastApproval, inSlack }): Promise<void> {
  let request = { offset: 0 };
  async function awaitRequest(test) {
    const after = request.offset;
    request = await chat.seen((event) => event.type === 'approval_requested' && event.offset > after && test(event));
  }
  function approve(who: string) {
    const { toolUseId, version } = request;
    return accepted(
      chat.verdictOn(who, `approvals/${toolUseId}`, { decision: 'approve', version }, `${who} ${version}`),
    );
  }
  async function passSteps(beforeLast = undefined) {
    await awaitRequest(({ from }) => from === 'customer');
    await approve('customer');
    await awaitRequest(({ role }) => role === 'manager');
    await approve('manager');
    beforeLast?.();
    await (inSlack ? inSlack(request) : approve('director'));
  }

  await passSteps(beforeLastApproval);
  // The price has changed, so everyone is asked again.
  if (beforeLastApproval) await passSteps();
}
