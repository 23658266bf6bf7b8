import { setTimeout } from 'node:timers/promises';
import { apiFor } from './api';
import { NOT_CARRIED_OUT } from './claude';
import type { Plan } from './plans';

/**
 * Plays one conversation over HTTP, as its customer and as the member of staff who decides.
 * It calls `stepAside` before it waits for a later phase, so that other conversations can bring that phase about.
 */
export async function playConversation(plan: Plan, { urls, backend, operator, phases, note }, stepAside: () => void) {
  const { customer, tool } = plan;
  const { call, follow } = apiFor(customer, urls);
  const path = `/conversations/${(await call('customer', '/conversations', { agent: 'chaos' })).id}`;
  const { workflowId } = await call('staff', path);
  const { events, seen, close } = follow(path);
  const sent = [];

  async function say(words: string) {
    const text = `${customer} ${words}`;
    const { code } = await call('customer', `${path}/messages`, { text }, text);
    if (code !== 202) throw new Error(`A message got ${code}.`);
    sent.push(text);
  }

  const decide = (toolUseId: string, decision: string, key: string) =>
    call('staff', `${path}/approvals/${toolUseId}`, { decision }, key);

  async function untilState(wanted: string, meanwhile = undefined) {
    for (; ; await setTimeout(1_000)) {
      const status = await call('staff', path);
      if (status.state === wanted) return seen(({ offset }) => offset === status.offset);
      await meanwhile?.(status);
    }
  }

  /** Staff look in the backend. */
  async function resolveDoubt({ pending }) {
    const doubt = pending.find(({ kind }) => kind === 'unknown_outcome');
    const happened = backend.timesPaid(customer) > 0;
    if (doubt && (happened || Date.parse(doubt.settledAt) < Date.now()))
      await call('staff', `${path}/resolutions/${doubt.toolUseId}`, { happened });
  }

  /** After a reset, staff trust the inbox. Only Holdline stands between the customer and a second payment. */
  async function approveOrResolve(status) {
    if (status.state !== 'awaiting_approval') return resolveDoubt(status);
    await decide(status.pending[0].toolUseId, 'approve', 'approval after the reset');
  }

  async function decideAsPlanned(toolUseId: string) {
    if (plan.reset || plan.decidesInOutage) await untilState('awaiting_approval');
    if (plan.decidesInOutage) {
      stepAside();
      await phases.arriveAtOutage();
      await operator.approve(workflowId, toolUseId);
      return note('approvals while the store was down');
    }
    const { code } = await decide(toolUseId, plan.decision, 'decision');
    if (code > 202) throw new Error(`A decision got ${code}.`);
  }

  async function goThroughReset(toolUseId: string) {
    stepAside();
    await phases.releaseRetired;
    await operator.reset(workflowId, plan.reset);
    note(`reset ${plan.reset}`);
    if (plan.reset === 'to the wait, then reject') await decide(toolUseId, 'reject', 'rejection after the reset');
    await say('is back');
    await untilState('idle', approveOrResolve);

    if (!events.some(({ type, text }) => type === 'reply' && text === NOT_CARRIED_OUT)) return;
    await say(`still wants a ${tool}`);
    await untilState('idle', approveOrResolve);
  }

  await say(`wants a ${tool}`);
  const { toolUseId } = await seen(({ type }) => type === 'approval_requested');
  if (plan.asksForNews) await say('asks for news');
  await decideAsPlanned(toolUseId);
  await say('says thanks');
  await untilState('idle', resolveDoubt);
  if (plan.reset && backend.timesPaid(customer) > 0) await goThroughReset(toolUseId);
  close();
  return { sent, events };
}
