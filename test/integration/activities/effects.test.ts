import { ToolError } from 'holdline';
import { reply, toolUse } from 'holdline/testing';
import { latch, ofType, refundTool, resultsIn, useTemporal } from '../../support/harness';

const { start } = useTemporal();
const asks = (id, order = '1042') => toolUse('refund', { order }, id);
const lost = () => Promise.reject(new Error('socket hang up'));
const resolve = (t, happened) => t.chat.resolve({ toolUseId: 'a', happened, by: 'sam' }, { timeout: 30_000 });

test('an idempotent write is retried with the same key, and its check does not see its own success', async () => {
  const refund = refundTool({
    approval: 'none',
    check({ order }) {
      if (refund.runs.some((run) => run.order === order)) throw new ToolError('Already refunded.');
    },
    run: (_input, _context, attempt) => (attempt === 1 ? lost() : 'refunded'),
  });
  const t = await start({ tools: [refund] }, [reply(asks('a'), asks('b', '7')), reply('Done.')]);

  await t.say('Refund both');

  const [first, retry, other] = refund.runs.map(({ key }) => key);
  expect(retry).toBe(first);
  expect(other).not.toBe(first);
  expect(resultsIn(t.requests[1]).map(({ content }) => content)).toEqual(['refunded', 'refunded']);
});

test('an idempotent write that runs out of retries is unknown, not failed', async () => {
  const refund = refundTool({ approval: 'none', run: lost });
  const t = await start({ tools: [refund] }, [reply(asks('a')), reply('It went through.')]);

  expect(await t.say('Refund')).toMatchObject({ state: 'awaiting_resolution', pending: [{ kind: 'unknown_outcome' }] });
  expect(t.requests).toHaveLength(1);
  expect(await resolve(t, true)).toEqual({ verdict: 'accepted' });

  expect((await t.settled()).reply).toBe('It went through.');
  expect(resultsIn(t.requests[1])[0].is_error).toBeUndefined();
  expect(refund.runs).toHaveLength(5);
});

test('an at-most-once write is not run again, and "did not happen" waits for its timeout', async () => {
  const refund = refundTool({ effect: 'at-most-once', approval: 'none', timeout: '1 hour', run: lost });
  const t = await start({ tools: [refund] }, [reply(asks('a')), reply('It went through.')]);

  expect((await t.say('Refund')).reply).toMatch(/could not confirm/);
  expect(await resolve(t, false)).toEqual({ verdict: 'too_early' });
  expect(await resolve(t, true)).toEqual({ verdict: 'accepted' });
  await t.settled();

  expect(await resolve(t, false)).toEqual({ verdict: 'already_decided' });
  expect(refund.runs).toHaveLength(1);
});

test.each([true, false])('reconcile settles an unknown outcome as happened: %s', async (happened) => {
  const refund = refundTool({
    effect: 'at-most-once',
    approval: 'none',
    timeout: 500,
    run: lost,
    reconcile: () => ({ happened }),
  });
  const t = await start({ tools: [refund] }, [reply(asks('a')), reply('Checked.')]);

  await t.chat.send('Refund');
  await t.until(({ type }) => type === 'turn_ended');

  expect(Boolean(resultsIn(t.requests[1])[0].is_error)).toBe(!happened);
  expect(refund.runs).toHaveLength(1);
});

test('a write that finishes after "did not happen" is raised to staff', async () => {
  const frozen = latch();
  const refund = refundTool({ effect: 'at-most-once', approval: 'none', timeout: 50, run: () => frozen.opened });
  const t = await start({ tools: [refund] }, [reply(asks('a')), reply('It failed.')]);
  await t.say('Refund');
  expect(await resolve(t, false)).toEqual({ verdict: 'accepted' });
  await t.settled();

  frozen.open();
  await t.until(({ type }) => type === 'late_finish');

  expect(await t.client.approvals()).toMatchObject([{ kind: 'late_finish', toolUseId: 'a' }]);
  await resolve(t, true);
  expect(await t.client.approvals()).toEqual([]);
});

test('a write that finishes late, while still unknown, settles itself', async () => {
  const frozen = latch();
  const refund = refundTool({ effect: 'at-most-once', approval: 'none', timeout: 50, run: () => frozen.opened });
  const t = await start({ tools: [refund] }, [reply(asks('a')), reply('It went through.')]);
  await t.say('Refund');

  frozen.open('receipt 7');
  await t.until(({ type }) => type === 'turn_ended');

  expect(resultsIn(t.requests[1])).toMatchObject([{ content: 'receipt 7' }]);
});

test('the same write under a second id gets no second approval and no second effect, until the next turn', async () => {
  const refund = refundTool();
  const t = await start({ tools: [refund] }, [
    reply(asks('a'), asks('b')),
    reply(asks('c')),
    reply('Once.'),
    reply(asks('d')),
  ]);

  expect((await t.say('Refund')).pending).toMatchObject([{ toolUseId: 'a' }]);
  const { events } = await t.decide('approve');

  expect(ofType(events, 'approval_requested')).toEqual([]);
  expect(resultsIn(t.requests[2])[0].content).toMatch(/Not run again: call a/);
  expect(refund.runs).toHaveLength(1);
  expect((await t.say('Again, please')).pending).toMatchObject([{ toolUseId: 'd' }]);
});

test('a repeatable tool opts out of that', async () => {
  const refund = refundTool({ approval: 'none', repeatable: true });
  const t = await start({ tools: [refund] }, [reply(asks('a'), asks('b')), reply('Twice.')]);

  await t.say('Refund twice');

  expect(refund.runs).toHaveLength(2);
});

test('after an edit, asking for either the original or the edited write is a repeat', async () => {
  const refund = refundTool();
  const t = await start({ tools: [refund] }, [
    reply(asks('a', '1')),
    reply(asks('b', '1'), asks('c', '2')),
    reply('Once.'),
  ]);
  await t.say('Refund');

  expect((await t.decide('approve', { input: { order: '2' } })).reply).toBe('Once.');
  expect(refund.runs).toHaveLength(1);
});

test('a refusal of a retry proves nothing of the attempt before it', async () => {
  const run = (_input, _context, attempt) => (attempt === 1 ? lost() : Promise.reject(new ToolError('In progress.')));
  const t = await start({ tools: [refundTool({ approval: 'none', run })] }, [reply(asks('a'))]);

  expect((await t.say('Refund')).pending).toMatchObject([{ kind: 'unknown_outcome' }]);
});
