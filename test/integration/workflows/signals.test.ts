import { RawValue } from '@temporalio/common';
import fc from 'fast-check';
import { reply, toolUse } from 'holdline/testing';
import { SIGNALS } from '../../../contract/signals';
import { judge } from '../../../workflows/rules/judge';
import { readSignal } from '../../../workflows/rules/signal-queue';
import { initialState } from '../../../workflows/rules/state';
import { NO_USAGE } from '../../../contract/budgets';
import { nextBatchOf } from '../../../workflows/rules/saving';
import { lastBlocks, ofType, refundTool, useTemporal, workflowOf } from '../../support/harness';

const { start } = useTemporal();
const nested = (depth) => `${'{"a":'.repeat(depth)}1${'}'.repeat(depth)}`;
const approval = { toolUseId: 'a', decision: 'approve', by: 'sam' };
const waitForApproval = async (refund) => {
  const t = await start({ tools: [refund] }, [reply(toolUse('refund', { order: '1' }, 'a')), reply('Refunded.')]);
  await t.say('Refund');
  return t;
};

const EXAMPLES = {
  ...approval,
  id: 'x',
  text: 'Hello',
  happened: true,
  reason: 'Why',
  note: 'Note',
  input: { amount: 1 },
  roles: ['staff'],
  budget: { roundsPerTurn: 3 },
};

const longText = fc
  .tuple(fc.constantFrom('x', '\0', '"', '\ud800', '😀'), fc.constantFrom(127, 255, 999, 7_000, 19_999, 300_000))
  .map(([character, length]) => `x${character.repeat(length)}`);
const hostile = fc.oneof(
  fc.jsonValue(),
  longText,
  fc.tuple(longText, fc.constantFrom(1, 200, 201)).map(([role, count]) => Array(count).fill(role.slice(0, 128))),
  fc.constantFrom(99, 101, 5_000, 50_000).map((depth) => JSON.parse(nested(depth))),
  fc.constant(50_000).map((depth) => [JSON.parse(nested(depth))]),
  longText.map((text) => ({ [text]: text })),
);
const sent = fc.constantFrom(...Object.keys(SIGNALS)).chain((name) => {
  const keys = Object.keys(SIGNALS[name].schema.shape);
  const field = (key) =>
    fc.oneof({ weight: 3, arbitrary: fc.constant(EXAMPLES[key]) }, { weight: 1, arbitrary: hostile });
  const payload = fc.record(Object.fromEntries(keys.map((key) => [key, field(key)])));
  return fc.tuple(
    fc.oneof({ weight: 9, arbitrary: fc.constant(name) }, { weight: 1, arbitrary: longText }),
    fc.oneof({ weight: 9, arbitrary: payload }, { weight: 1, arbitrary: hostile }),
  );
});

test('whatever is sent gets a verdict in an entry that fits a batch', () => {
  const verdicts = new Set();

  fc.assert(
    fc.property(sent, ([name, raw]) => {
      const state = initialState('ada', NO_USAGE);
      judge(
        state,
        readSignal(name, raw, () => 'new'),
        0,
      );
      if (state.checks.length > 0) return;

      verdicts.add(state.journal[0].receipt.verdict);
      expect(JSON.stringify(state.journal[0]).length).toBeLessThan(150_000);
    }),
    { seed: 9, numRuns: 1_500 },
  );

  expect([...verdicts]).toEqual(expect.arrayContaining(['accepted', 'invalid_input', 'unknown_call']));
});

test('an entry that is longer than a batch is saved alone', () => {
  const long = { turn: 0, event: { type: 'message', id: 'm', text: 'x'.repeat(200_000) } };

  expect(nextBatchOf([long, { turn: 0 }])).toEqual([long]);
});

test('a decision that is too deep or too long is refused, and the next one is judged', async () => {
  const refund = refundTool();
  const t = await waitForApproval(refund);
  const deep = `{"toolUseId":"a","decision":"approve","by":"sam","input":${nested(50_000)}}`;
  const payload = { metadata: { encoding: Buffer.from('json/plain') }, data: Buffer.from(deep) };

  await workflowOf(t).signal('approval', RawValue.fromPayload(payload));
  await workflowOf(t).signal('approval', { ...approval, roles: Array(200).fill('\0'.repeat(128)) });
  expect(await t.chat.decide(JSON.parse(deep))).toMatchObject({ verdict: 'invalid_input' });
  const step = await t.decide('approve', { roles: [...Array(199).fill('r'.repeat(128)), 'staff'] });

  expect(ofType(step.events, 'signal_ignored').map(({ problem }) => problem)).toEqual([
    'input must be JSON that is nested at most 100 deep',
    'roles must be at most 30000 characters',
  ]);
  expect(refund.runs).toHaveLength(1);
});

test('a signal or a field that this worker does not know is refused under the id of its sender', async () => {
  const t = await waitForApproval(refundTool());

  await workflowOf(t).signal('approval', { ...approval, id: 'newer', terms: 'x' });
  await workflowOf(t).signal('inform', { id: 'news' });

  await t.until(({ signal }) => signal === 'inform');
  expect(await t.chat.decide({ ...approval, id: 'newer' })).toMatchObject({
    problem: expect.stringMatching(/no keys but/),
  });
  expect(await t.decide('approve')).toMatchObject({ verdict: 'accepted', state: 'idle' });
});

test('a flood is read in full, and its queue is not written into the history again at every turn', async () => {
  const t = await start({}, Array(5).fill(reply('Noted.')));
  await t.chat.takeOver({ by: 'sam' }, { timeout: 30_000 });
  const texts = Array.from({ length: 220 }, (_, number) => `Message ${number}`);
  for (const text of texts) await workflowOf(t).signal('message', { id: text, text });

  await t.chat.handBack({ by: 'sam' }, { timeout: 30_000 });
  await t.settled();

  expect(t.requests.flatMap(lastBlocks).map(({ text }) => text)).toEqual([...texts, expect.stringMatching(/handed/)]);
  const inputs = (await workflowOf(t).fetchHistory()).events.flatMap(
    (event) => event.activityTaskScheduledEventAttributes?.input.payloads ?? [],
  );
  expect(inputs.filter(({ data }) => Buffer.from(data).includes('message:Message 219'))).toHaveLength(2);
});
