import { apiError, reply, toolUse } from 'holdline/testing';
import {
  eventually,
  lastBlocks,
  latch,
  ofType,
  orderTool,
  refundTool,
  resultsIn,
  useTemporal,
} from './support/harness';

const { start } = useTemporal();
const asks = (id = 'a') => toolUse('refund', { order: '1042', amount: 120 }, id);
const stops = (stop_reason, ...parts) => ({
  ...reply(...parts),
  stop_reason,
  usage: { input_tokens: 100, output_tokens: 10 },
});
const ending = ({ events }) => ofType(events, 'turn_ended').at(-1);
const never = new Promise(() => {});

describe('stop reasons', () => {
  test.each(['max_tokens', 'schema_enforcement_failed', 'model_context_window_exceeded'])(
    'a reply cut by %s runs no tool, counts, and is tried three times in all',
    async (reason) => {
      const refund = refundTool({ approval: 'none' });
      const cut = { ...stops(reason, 'Refunding.', asks()), cut_input: 27 };
      const t = await start({ tools: [refund] }, [cut, cut, cut, reply('Hello again.')]);

      const step = await t.say('Refund');

      expect(step.usage.turn).toMatchObject({ rounds: 3, tokens: 330 });
      expect(ofType(step.events, 'reply_discarded')).toHaveLength(3);
      expect(ending(step).cause.message).toContain(reason);
      expect(t.requests[2].max_tokens).toBe(reason === 'max_tokens' ? 32_768 : 8_192);
      expect((await t.say('Hello?')).reply).toBe('Hello again.');
      expect(refund.runs).toEqual([]);
    },
  );

  test.each([
    ['a refusal', stops('refusal', 'Well,'), 'refusal'],
    ['an empty reply', stops('end_turn'), 'error'],
    ['a blank reply', stops('end_turn', ' \n'), 'error'],
    ['a call that ends the turn', stops('end_turn', asks()), 'error'],
    ['a stop reason that does not exist yet', stops('lunch_break', asks()), 'error'],
  ])('%s is told to the customer and leaves nothing in the transcript', async (_name, odd, reason) => {
    const refund = refundTool({ approval: 'none' });
    const t = await start({ tools: [refund] }, [odd, stops('stop_sequence', 'Fine.')]);

    const step = await t.say('First');

    expect([ending(step).reason, step.reply, step.usage.turn.tokens]).toEqual([
      reason,
      expect.stringMatching(/^Sorry/),
      110,
    ]);
    expect((await t.say('Second')).reply).toBe('Fine.');
    expect(t.requests[1].messages).toHaveLength(1);
    expect(lastBlocks(t.requests[1]).map(({ text }) => text)).toEqual(
      reason === 'refusal' ? ['Second'] : ['First', 'Second'],
    );
    expect(refund.runs).toEqual([]);
  });

  test('a refusal after a write drops its output, and not the fact that it happened', async () => {
    const t = await start({ tools: [refundTool({ approval: 'none' })] }, [
      reply(asks()),
      stops('refusal'),
      reply('Yes.'),
    ]);

    expect((await t.say('Refund')).reply).toMatch(/has been carried out/);
    await t.say('Is it done?');

    expect(resultsIn(t.requests[2])[0].content).toMatch(/succeeded, but its output/);
  });
});

describe('faults', () => {
  test('passing faults are retried, retry-after is obeyed, and readers are told', async () => {
    const times = [];
    const timed = (fixture) => () => (times.push(Date.now()), fixture);
    const t = await start({}, [
      { ...stops('end_turn', 'Half'), fault: 'overloaded' },
      { ...stops('end_turn', 'Half'), fault: 'dropped' },
      timed(apiError(429, 'Slow down', { 'retry-after': '2' })),
      timed({ ...stops('end_turn', 'Half'), fault: 'unfinished' }),
      stops('end_turn', 'Whole.'),
    ]);

    const { reply: told, events, usage } = await t.say('Hello');

    expect(told).toBe('Whole.');
    expect(ofType(events, 'reply_delayed')).toMatchObject([{ cause: { message: 'Overloaded' } }]);
    const shown = new Set(ofType(events, 'text_delta').map(({ replyId }) => replyId));
    expect(ofType(events, 'reply_discarded')).toHaveLength(shown.size - 1);
    expect(times[1] - times[0]).toBeGreaterThan(1_900);
    expect(usage.turn.rounds).toBe(1);
    expect(usage.turn.inputTokens).toBeGreaterThanOrEqual(300);
  });

  test('an outage is waited out for outageTimeout and no longer', async () => {
    let isDown = true;
    const t = await start({ outageTimeout: 400 }, [], { respond: () => (isDown ? apiError(529) : reply('Back.')) });

    expect(ending(await t.say('Hello'))).toMatchObject({ reason: 'error', cause: { status: 529 } });
    expect(t.requests.length).toBeGreaterThan(1);

    isDown = false;
    expect((await t.say('Hello?')).reply).toBe('Back.');
  });

  test.each([
    ['a bad key', apiError(401, 'invalid bearer token')],
    ['a 400', apiError(400, 'prompt is too long')],
    [
      'a spend limit',
      {
        status: 429,
        error: { type: 'rate_limit_error', message: 'Capped', details: { error_code: 'enforced_spend_limit_reached' } },
      },
    ],
  ])('%s ends the turn at once, with the cause for the operator only', async (_name, error) => {
    const t = await start({}, [error, reply('Back.')]);

    const step = await t.say('Hello');

    expect(ending(step).cause).toEqual({
      message: error.error.message,
      status: error.status,
      requestId: expect.stringMatching(/^req_/),
    });
    expect(step.reply).toMatch(/^Sorry, something went wrong/);
    expect((await t.say('Hello?')).reply).toBe('Back.');
  });
});

describe('interrupt', () => {
  test('aborts the request and discards its text', async () => {
    const t = await start({}, [{ ...reply('Let me'), hold: never }, reply('Yes?')]);
    await t.chat.send('Hello');
    await t.until(({ type }) => type === 'text_delta');

    await t.chat.interrupt();

    const { events } = await t.settled();
    expect(events.slice(-2)).toMatchObject([
      { type: 'reply_discarded' },
      { type: 'turn_ended', reason: 'interrupted' },
    ]);
    await eventually(() => t.claude.requests[0].aborted);
    expect((await t.say('Wait')).reply).toBe('Yes?');
  });

  test('gives open calls results, and sees a started write through', async () => {
    const paying = latch();
    const pay = orderTool('pay', { effect: 'at-most-once', approval: 'none', run: () => paying.opened });
    const t = await start({ tools: [pay, refundTool()] }, [
      reply(toolUse('pay', { order: '1' }, 'p'), asks()),
      reply('Yes?'),
    ]);
    await t.chat.send('Pay and refund');
    await eventually(() => pay.runs[0]);

    await t.chat.interrupt();
    await t.until(({ outcome }) => outcome === 'interrupted');
    paying.open('paid');

    expect((await t.settled()).reply).toMatch(/\(pay\) has been carried out/);
    await t.say('Hello');
    expect(resultsIn(t.requests[1])).toMatchObject([
      { tool_use_id: 'a', is_error: true },
      { tool_use_id: 'p', content: 'paid' },
    ]);
  });
});

test('any text reaches Claude, well formed', async () => {
  const t = await start({}, [reply('Tamam 👍\0')]);

  expect((await t.say('İade \0 \ud83d 📚 你好 שלום')).reply).toBe('Tamam 👍\0');

  expect(lastBlocks(t.requests[0])[0].text).toBe('İade \0 \ufffd 📚 你好 שלום');
});
