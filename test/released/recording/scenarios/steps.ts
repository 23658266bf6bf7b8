import type { Recording } from '../recording';
import { call, reply, replyWithCall, untilSaved, type Scenario, type Scenarios } from '../scenario';

const STAFF = { from: 'staff' };
const MANAGER = { from: 'staff', role: 'manager' };
const terms = (_input, { principal }) => ({ usd: principal.fare ?? 100 });
const edit = (amount: number) => ({ input: { order: 'a', amount } });
const raiseFare = (t: Recording, fare = 120) => t.signal('principal_update', { attributes: { fare } });

/** The refund `a` waits for `approval` when `play` begins. */
const refundWith = (approval: object, play: Scenario['play']): Scenario => ({
  tools: { refund: { approval } },
  async play(t) {
    await t.say('Refund', replyWithCall('refund', 'a'));
    await t.runs.untilQuiet();
    await play(t);
  },
});

const everyStep = refundWith([{ from: 'customer', terms }, { ...STAFF, count: 2 }, MANAGER], async (t) => {
  const approve = (by: string, version: number, roles = ['staff']) => t.approve('a', { by, version, roles });
  await approve('sam', 1);
  await approve('ada', 1, []);
  await approve('sam', 1);
  await approve('sam', 2);
  await t.runs.snapshot('one-of-two');
  await approve('sam', 2);
  await t.say('Any news?');
  await approve('alex', 2);
  await approve('kim', 3);
  await approve('kim', 3, ['manager']);
});

/** Approvals by several people. Those sent with `t.approve` have no version and no roles, unless it is given them. */
export const steps: Scenarios = {
  'steps-in-order': { ...everyStep, notifies: true },
  'steps-across-renewals': { ...everyStep, worker: { historyLimit: 20 } },
  'steps-rejected-and-withdrawn': refundWith([STAFF, MANAGER], async (t) => {
    await t.approve('a', { roles: ['staff'] });
    await t.approve('a', { decision: 'reject', by: 'kim', roles: ['manager'] });
    await t.say('Another', replyWithCall('refund', 'b'));
    await t.approve('b', { roles: ['staff'] });
    await t.signal('withdrawal', { toolUseId: 'b' });
  }),
  'steps-terminated-halfway': refundWith([STAFF, MANAGER], async (t) => {
    await t.approve('a', { roles: ['staff'] });
    await t.terminate();
    await t.say('Hello?');
    await t.approve('a', { by: 'kim' });
  }),
  escalation: refundWith({ ...STAFF, count: 2, escalate: { after: 6_000, role: 'manager' } }, async (t) => {
    await t.approve('a', { roles: ['staff'] });
    await untilSaved(t, ({ change }) => change === 'escalated');
    await t.runs.snapshot('escalated');
    await t.approve('a', { by: 'alex', roles: ['staff'] });
    for (const by of ['kim', 'lee']) await t.approve('a', { by, roles: ['manager'] });
  }),
  'edit-and-terms-with-versions': refundWith([{ from: 'customer', terms }, STAFF], async (t) => {
    const approve = async (by: string, more = {}) => {
      const [{ version }] = (await t.settled()).pending;
      await t.approve('a', { by, version, roles: ['staff'], ...more });
    };
    await approve('ada');
    await approve('sam', edit(5));
    await approve('ada', { version: 1 });
    await raiseFare(t);
    await approve('ada');
    while ((await t.settled()).pending.length > 0)
      await approve((await t.settled()).pending[0].step === 1 ? 'ada' : 'sam');
  }),
  'approvals-without-roles': {
    tools: { refund: { approval: MANAGER } },
    async play(t) {
      await t.say('All', reply(call('refund', 'a'), call('cancel_order', 'b'), call('refund', 'c')));
      await t.runs.untilQuiet();
      await t.runs.snapshot('waiting');
      for (const toolUseId of ['a', 'b']) {
        await t.chat.decide({ toolUseId, decision: 'approve', by: 'sam' });
        await t.runs.untilQuiet();
      }
      await t.chat.decide({ toolUseId: 'c', decision: 'reject', by: 'sam' });
    },
  },
  'no-version-after-an-edit': refundWith({ ...STAFF, count: 2 }, async (t) => {
    await t.approve('a', { roles: ['staff'], ...edit(5) });
    await t.runs.snapshot('edited');
    await t.approve('a', { by: 'alex', roles: ['staff'] });
  }),
  'no-version-behind-a-slow-edit': refundWith({ ...STAFF, count: 2 }, async (t) => {
    const check = t.backend.hold('refund.check');
    const approval = { toolUseId: 'a', decision: 'approve', roles: ['staff'] };
    await t.workflow.signal('approval', { ...approval, by: 'sam', ...edit(5) });
    await check.reached;
    await t.workflow.signal('approval', { ...approval, by: 'alex' });
    await t.runs.snapshot('checking');
    check.release();
  }),
  'no-version-at-a-later-step': refundWith([{ from: 'customer' }, STAFF], async (t) => {
    await t.approve('a', { by: 'ada', roles: [] });
    await t.runs.snapshot('second-step');
    await t.approve('a', { roles: ['staff'] });
  }),
  'no-version-after-changed-terms': refundWith({ ...STAFF, terms }, async (t) => {
    await raiseFare(t);
    await t.approve('a', { roles: ['staff'] });
    await t.runs.snapshot('terms-changed');
    await t.approve('a', { roles: ['staff'] });
  }),
  'no-version-after-changed-terms-across-renewals': {
    ...refundWith([{ from: 'customer', terms }, STAFF], async (t) => {
      await t.approve('a', { by: 'ada', roles: [] });
      await raiseFare(t);
      for (const by of ['sam', 'ada', 'sam']) await t.approve('a', { by, roles: ['staff'] });
    }),
    worker: { historyLimit: 20 },
  },
  'one-person-at-two-staff-steps': refundWith([STAFF, MANAGER], async (t) => {
    await t.approve('a', { roles: ['staff', 'manager'], version: 1 });
    await t.runs.snapshot('second-step');
    await t.approve('a', { roles: ['staff', 'manager'], version: 2 });
  }),
  'one-person-at-two-staff-steps-with-an-edit': refundWith([STAFF, MANAGER], async (t) => {
    const roles = ['staff', 'manager'];
    await t.approve('a', { roles, version: 1 });
    await t.approve('a', { roles, version: 2, ...edit(5) });
    await t.runs.snapshot('first-step-again');
    await t.approve('a', { roles, version: 3 });
  }),
  'one-person-at-two-staff-steps-in-one-task': refundWith([STAFF, MANAGER], (t) =>
    t.withoutWorker(async () => {
      for (const id of ['first', 'second'])
        await t.workflow.signal('approval', { toolUseId: 'a', decision: 'approve', by: 'sam', id });
    }),
  ),
};
