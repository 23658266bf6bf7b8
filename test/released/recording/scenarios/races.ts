import type { Hold } from '../backend';
import type { Recording } from '../recording';
import { call, reply, replyWithCall, type Scenario, type Scenarios } from '../scenario';

const NO_WAIT = { timeout: 1 };
const decision = { toolUseId: 'waiting', by: 'sam' };

async function ask(t: Recording, ...responses) {
  t.script(...responses);
  await t.chat.send('Next');
}

/** Each starts an activity, and holds it. */
const MOMENTS: Record<string, (t: Recording) => Promise<Hold>> = {
  async answer(t) {
    const hold = t.holdClaude(reply('Here you are.'));
    await ask(t);
    return hold;
  },
  async 'answer-with-calls'(t) {
    const hold = t.holdClaude(reply(call('status', 'a'), call('credit', 'b'), call('refund', 'c')));
    await ask(t);
    return hold;
  },
  async 'retried-read'(t) {
    t.backend.fail('status.run');
    const hold = t.backend.hold('status.run');
    await ask(t, reply(call('status', 'a'), call('credit', 'b')));
    return hold;
  },
  async write(t) {
    const hold = t.backend.hold('credit.run');
    await ask(t, reply(call('credit', 'a'), call('email', 'b')));
    return hold;
  },
  async recovery(t) {
    t.backend.fail('credit.run', 5);
    const hold = t.backend.hold('credit.reconcile', { happened: true });
    await ask(t, replyWithCall('credit', 'a'));
    return hold;
  },
  async 'edit-check'(t) {
    await t.say('Another', replyWithCall('refund', 'a'));
    const hold = t.backend.hold('refund.check');
    await t.chat.decide({ toolUseId: 'a', decision: 'approve', by: 'sam', input: { order: 'b' } }, NO_WAIT);
    return hold;
  },
  async 'job-start'(t) {
    const hold = t.backend.hold('credit.run', t.release.later());
    await ask(t, reply(call('credit', 'a'), call('email', 'b')));
    return hold;
  },
};

const INPUTS: Record<string, (t: Recording) => Promise<unknown>> = {
  message: (t) => t.chat.send('Hello?'),
  approval: (t) => t.chat.decide({ ...decision, decision: 'approve' }, NO_WAIT),
  edit: (t) => t.chat.decide({ ...decision, decision: 'approve', input: { order: 'edited' } }, NO_WAIT),
  rejection: (t) => t.chat.decide({ ...decision, decision: 'reject' }, NO_WAIT),
  resolution: (t) => t.chat.resolve({ toolUseId: 'unknown', happened: true, by: 'sam' }, NO_WAIT),
  interrupt: (t) => t.chat.interrupt(),
  takeover: (t) => t.chat.takeOver({ by: 'sam' }, NO_WAIT),
  cancel: (t) => t.workflow.cancel(),
  news: (t) => t.chat.inform({ text: 'It has shipped.' }, NO_WAIT),
  completion: (t) => t.chat.complete({ toolUseId: 'a', result: 'Packed.' }, NO_WAIT),
  close: (t) => t.chat.close({ outcome: 'resolved', by: 'sam' }, NO_WAIT),
};

/** An earlier turn leaves a call for the input to act on. */
async function reach(t: Recording, moment: string, input: string) {
  if (input === 'resolution') {
    t.backend.fail('email.run');
    await t.say('Email me', replyWithCall('email', 'unknown'));
  } else await t.say('Refund', replyWithCall('refund', 'waiting'));
  const hold = await MOMENTS[moment](t);
  await hold.reached;
  return hold;
}

async function goOn(t: Recording, input: string) {
  await t.runs.untilQuiet();
  if (input === 'takeover') await t.signal('handback', { by: 'sam' });
  if (input === 'interrupt') await t.say('Go on');
}

const during =
  (moment: string, input: string): Scenario['play'] =>
  async (t) => {
    const hold = await reach(t, moment, input);
    await INPUTS[input](t);
    await t.runs.untilRead();
    hold.release();
    await goOn(t, input);
  };

const withResult =
  (moment: string, input: string): Scenario['play'] =>
  async (t) => {
    const hold = await reach(t, moment, input);
    await t.withoutWorker(() => INPUTS[input](t), hold);
    await goOn(t, input);
  };

const terminatedDuring =
  (moment: string): Scenario['play'] =>
  async (t) => {
    const hold = await reach(t, moment, 'message');
    await t.runs.snapshot('open');
    await t.terminate();
    await t.say('Hello?');
    hold.release();
  };

/**
 * Inputs that come while an activity runs, or in the same workflow task as its result. Every input and every moment
 * has both kinds, though not every pair does, which keeps the replay short.
 */
export const races: Scenarios = {};
for (const [row, moment] of Object.keys(MOMENTS).entries()) {
  for (const [column, input] of Object.keys(INPUTS).entries()) {
    const notifies = row % 2 === 0;
    const kind = (row + column) % 4;
    if (kind === 0) races[`${input}-during-${moment}`] = { notifies, play: during(moment, input) };
    if (kind === 2) races[`${input}-with-result-of-${moment}`] = { notifies, play: withResult(moment, input) };
  }
  races[`terminate-during-${moment}`] = { play: terminatedDuring(moment) };
}
