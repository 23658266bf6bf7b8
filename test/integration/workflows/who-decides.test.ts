import { reply, toolUse } from 'holdline/testing';
import { ofType, refundTool, useTemporal, workflowOf } from '../../support/harness';

const { start } = useTemporal();
const PATIENT = { timeout: 60_000 };
const staff = (by, ...roles) => ({ by, roles: ['staff', ...roles] });
const edit = (amount) => ({ input: { order: '1042', amount } });

/** A refund that waits. `approve` goes through the client, which fills in nothing that the test kit would. */
async function waitingRefund(approval) {
  const refund = refundTool({ approval });
  const t = await start({ tools: [refund] }, [reply(toolUse('refund', edit(400).input, 'a'))], {
    respond: () => reply('Done.'),
  });
  await t.say('Refund');
  async function approve(details) {
    const { verdict } = await t.chat.decide({ toolUseId: 'a', decision: 'approve', ...details }, PATIENT);
    await t.chat.settled();
    return verdict;
  }
  async function approveInTemporal(details) {
    await workflowOf(t).signal('approval', { toolUseId: 'a', decision: 'approve', id: 'raw', ...details });
    const { verdict } = await t.until((event) => event.type === 'decision' && event.id === 'raw');
    await t.chat.settled();
    return verdict;
  }
  return { t, runs: refund.runs, approve, approveInTemporal };
}

describe('roles', () => {
  test('a sender has none, unless they ask to be the operator', async () => {
    const { t, runs, approve } = await waitingRefund({ from: 'staff', role: 'manager' });

    for (const claim of [{}, { roles: undefined }, { operator: false }, { operator: undefined }]) {
      expect(await approve({ by: 'sam', ...claim })).toBe('not_allowed');
    }
    expect(await approve({ by: 'sam', decision: 'reject' })).toBe('not_allowed');
    expect(await approve({ by: 'sam', operator: 'false' })).toBe('invalid_input');
    expect(await approve({ by: 'ada', operator: true })).toBe('not_allowed');
    expect(runs).toEqual([]);

    expect(await approve({ by: 'ops', operator: true })).toBe('accepted');
    expect(runs).toHaveLength(1);
    expect(ofType(await t.events(), 'decision').at(-1).roles).toBeUndefined();
  });

  test('the customer needs none to confirm, and nobody else confirms for them without any', async () => {
    const { approve } = await waitingRefund({ from: 'customer' });

    expect([await approve({ by: 'alan' }), await approve({ by: 'ada' })]).toEqual(['not_allowed', 'accepted']);
  });

  test("a signal from Temporal UI is the operator's", async () => {
    const { approveInTemporal } = await waitingRefund({ from: 'staff', role: 'manager' });

    expect(await approveInTemporal({ by: 'ops' })).toBe('accepted');
  });
});

describe('an approval without a version', () => {
  test('is refused at every step once the terms have changed, from Temporal UI too', async () => {
    let usd = 40;
    const { t, runs, approve, approveInTemporal } = await waitingRefund([
      { from: 'customer', terms: () => ({ usd }) },
      { from: 'staff' },
    ]);
    const version = async () => (await t.chat.status()).pending[0].version;
    await approve({ by: 'ada' });
    usd = 900;
    expect(await approve(staff('sam'))).toBe('accepted');

    expect(await approve({ by: 'ada' })).toBe('changed');
    await approve({ by: 'ada', version: await version() });
    expect([await approve(staff('kim')), await approveInTemporal({ by: 'ops' })]).toEqual(['changed', 'changed']);
    expect(runs).toEqual([]);

    await approve({ ...staff('kim'), version: await version() });
    expect(runs).toHaveLength(1);
  });

  test('is refused after an edit, though a rejection is not', async () => {
    const { runs, approve } = await waitingRefund({ from: 'staff', count: 2 });
    await approve({ ...staff('sam'), ...edit(500) });

    expect(await approve(staff('kim'))).toBe('changed');
    expect(await approve({ ...staff('kim'), decision: 'reject' })).toBe('accepted');
    expect(runs).toEqual([]);
  });

  test('counts at a step that was first shown after an edit, unless it may be late for an earlier one', async () => {
    const { runs, approve } = await waitingRefund([{ from: 'staff' }, { from: 'staff', role: 'finance' }]);
    await approve({ ...staff('sam'), ...edit(500) });

    expect(await approve(staff('kim', 'finance'))).toBe('changed');
    expect(await approve({ by: 'max', roles: ['finance'] })).toBe('accepted');
    expect(runs).toMatchObject([{ amount: 500 }]);
  });
});

describe('the staff steps of one call need different people', () => {
  const TWO_STEPS = [{ from: 'staff' }, { from: 'staff', role: 'manager' }];

  test('whatever roles one of them has', async () => {
    const { runs, approve, approveInTemporal } = await waitingRefund(TWO_STEPS);
    await approve(staff('sam', 'manager'));

    expect(await approve(staff('sam', 'manager'))).toBe('already_decided');
    expect(await approve({ ...staff('sam', 'manager'), ...edit(400) })).toBe('already_decided');
    expect(await approveInTemporal({ by: 'sam' })).toBe('already_decided');
    expect(runs).toEqual([]);

    await approve(staff('kim', 'manager'));
    expect(runs).toHaveLength(1);
  });

  test('also when an edit at the second has the first asked again', async () => {
    const { runs, approve } = await waitingRefund(TWO_STEPS);
    await approve(staff('sam'));
    await approve({ ...staff('kim', 'manager'), ...edit(500) });

    expect(await approve({ ...staff('kim', 'manager'), version: 3 })).toBe('already_decided');
    expect(runs).toEqual([]);
  });

  test('and the test kit finds them', async () => {
    const { t, runs } = await waitingRefund(TWO_STEPS);

    await t.decide('approve');
    await t.decide('approve');

    expect(runs).toHaveLength(1);
  });
});
