import { accepted, openConversation } from './conversation';
import type { Plan } from './plans';
import { approveInSlack } from './slack-approver';
import { passApprovals } from './story-approvals';

export const CARD = '5555 5555 5555 4444';
export const FIRST_RESULT = 'Paid, says the first completion';

/** Plays a payment that is a job, with news, a photo and a takeover while it is open. */
export async function playStory({ customer, tool, completion, isRepriced, ending, isBeforeUpgrade }: Plan, world) {
  const { backend, phases, note } = world;
  const chat = await openConversation(customer, 'concierge', world);
  const { say, inform, verdictOn } = chat;
  const seen = (type: string, fields = {}) =>
    chat.seen((event) => Object.entries({ type, ...fields }).every(([field, value]) => event[field] === value));
  const inSeconds = (seconds: number) => new Date(Date.now() + seconds * 1_000).toISOString();

  await accepted(verdictOn('backend', 'principal', { attributes: { tier: 'gold' } }));
  await accepted(inform('quiet', { wake: false }));
  await say(`wants a ${tool} to ${CARD}`, `wants a ${tool} to [card …4444]`);
  const { toolUseId } = await seen('approval_requested');

  const complete = (body: object, key: string) => verdictOn('backend', `completions/${toolUseId}`, body, key);
  const completeFirst = () => accepted(complete({ result: FIRST_RESULT }, 'first'));
  if (completion === 'before run returns')
    backend.beforeAnswering(customer, () => complete({ result: FIRST_RESULT }, 'first'));
  let isUpgraded = false;
  phases.upgraded.then(() => (isUpgraded = true));
  await passApprovals(chat, {
    beforeLastApproval: isRepriced ? () => backend.raisePrice(customer) : undefined,
    inSlack: isBeforeUpgrade ? undefined : (request) => approveInSlack(customer, chat, request, world),
  });
  const mayBeCutOff = !isUpgraded;
  if (isRepriced) note('prices that rose before the last approval');

  async function keepTalking() {
    await say('asks to be reminded');
    await seen('follow_up_set', { from: 'agent' });
    await say('asks for a promise');
    await seen('reply_stopped');
    await seen('news', { from: 'agent' });
    await chat.sendPhoto();
  }

  async function bringNews() {
    await accepted(inform('at once'));
    await accepted(inform('cancelled', { at: inSeconds(4) }));
    // A fault can hold this up until the news is due.
    const { code } = await verdictOn('backend', 'follow-up-cancellations', { followUpId: 'cancelled' });
    chat.news.at(-1).isCancelled = code === 200;
    if (code === 200) note('follow-ups cancelled in time');
    // It is due after the cancelled one would have been.
    await accepted(inform('timed', { at: inSeconds(4) }));
    await seen('news', { id: 'timed' });
  }

  /** Gives false for a write that the release began and lost. The new build leaves that to staff, with no job. */
  async function endJob() {
    const ends = ['job_started', 'tool_finished', ...(mayBeCutOff ? ['outcome_unknown'] : [])];
    const { type } = await chat.seen((event) => event.toolUseId === toolUseId && ends.includes(event.type));
    if (type === 'outcome_unknown') return (note('jobs cut off by the upgrade'), false);
    if (completion === 'twice') {
      await completeFirst();
      await complete({ error: 'Not paid, says the second completion' }, 'second');
    }
    if (completion === 'after it expired') await seen('outcome_unknown').then(completeFirst);
    note(`jobs completed ${completion}`);
    return true;
  }

  const [hadJob] = await Promise.all([endJob(), keepTalking(), bringNews()]);
  await chat.untilState('idle', chat.resolveDoubt);

  await accepted(verdictOn('staff', 'takeover', {}));
  await accepted(inform('during the takeover'));
  await accepted(verdictOn('staff', 'handback', {}));
  await chat.untilState('idle');

  await accepted(verdictOn('staff', 'close', { outcome: ending.outcome }));
  await accepted(verdictOn('customer', 'rating', { score: ending.score }));
  await seen('rated');
  return { ...chat.end(), hadJob };
}
