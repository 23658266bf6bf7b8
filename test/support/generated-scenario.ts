import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
// Not the entry point, which would load this build's Temporal beside that of a release being recorded.
import { apiError, reply, toolUse } from '../../testing/fake-claude/builders';

const call = fc
  .tuple(fc.constantFrom('status', 'refund', 'refund', 'email', 'missing', 'wait'), fc.constantFrom('1', '2', 3))
  .map(([tool, order]) => toolUse(tool, { order }));
const calls = fc.array(call, { minLength: 1, maxLength: 3 });
const oddStop = fc.constantFrom('max_tokens', 'refusal', 'end_turn', 'schema_enforcement_failed', 'brand_new');
const response = fc.oneof(
  { weight: 8, arbitrary: calls.map((blocks) => reply(...blocks)) },
  { weight: 4, arbitrary: fc.constant(reply('Text.')) },
  {
    weight: 2,
    arbitrary: fc.tuple(calls, oddStop).map(([blocks, stop_reason]) => ({ ...reply(...blocks), stop_reason })),
  },
  {
    weight: 2,
    arbitrary: fc.constantFrom(reply(), apiError(529), apiError(401), { ...reply('Half'), fault: 'dropped' }),
  },
  { weight: 2, arbitrary: fc.constantFrom('search and pause', 'search and refund') },
);

const oldest = async (t, kind) => (await t.chat.status()).pending.find((item) => item.kind === kind)?.toolUseId;
const decide = (decision) => async (t) =>
  t.chat.decide(
    { toolUseId: (await oldest(t, 'approval')) ?? 'none', decision, by: 'sam', roles: ['staff'] },
    { timeout: 1 },
  );
const ACTIONS = {
  say: (t) => t.chat.send('Hello'),
  approve: decide('approve'),
  reject: decide('reject'),
  resolve: async (t) =>
    t.chat.resolve(
      { toolUseId: (await oldest(t, 'unknown_outcome')) ?? 'none', happened: true, by: 'sam' },
      { timeout: 1 },
    ),
  interrupt: (t) => t.chat.interrupt(),
  upgrade: (t) => t.chat.upgrade(),
  withdraw: async (t) => t.chat.withdraw({ toolUseId: (await oldest(t, 'approval')) ?? 'none' }, { timeout: 1 }),
  stepIn: async (t) => {
    await t.chat.reply({ by: 'sam', text: 'Sam here.' }, { timeout: 1 });
    await t.chat.handBack({ by: 'sam' }, { timeout: 1 });
  },
};
/** An action, and whether to let the agent finish before the next, or for how many milliseconds. */
const step = fc.tuple(
  fc.constantFrom('say', 'say', 'say', 'approve', ...Object.keys(ACTIONS)),
  fc.constantFrom('settle', 'settle', 0, 15, 40),
);

const options = fc.record({
  historyLimit: fc.constantFrom(60, 1_500),
  whileWaiting: fc.constantFrom('talk', 'talk', 'queue'),
});
const long = { minLength: 12, maxLength: 20 };

/** What people do, what Claude responds, and how the agent and its worker are set up. */
export const generatedScenario = fc.tuple(fc.array(step, long), fc.array(response, long), options);

/** Takes the steps, then decides all that still waits. */
export async function playSteps(t, steps) {
  for (const [action, pause] of [['say', 'settle'], ...steps]) {
    await ACTIONS[action](t);
    await (pause === 'settle' ? t.settled() : setTimeout(pause));
  }
  for (let status; (status = await t.settled()).state !== 'idle';) {
    await ACTIONS[status.state === 'awaiting_approval' ? 'approve' : 'resolve'](t);
  }
}

/** Plays `responses` as Claude would have to: an open server call gets its result first. */
export function scripted(responses) {
  let searches = 0;
  return ({ messages }) => {
    const blocks = messages.flatMap(({ content }) => content);
    const results = blocks
      .filter(({ type, id }) => type === 'server_tool_use' && !blocks.some(({ tool_use_id }) => tool_use_id === id))
      .map(({ id }) => ({ type: 'web_search_tool_result', tool_use_id: id, content: [] }));
    const search = { type: 'server_tool_use', name: 'web_search', id: `search_${searches++}` };
    let next = responses.shift() ?? reply('Done.');
    if (next === 'search and pause') next = { ...reply(search), stop_reason: 'pause_turn' };
    if (next === 'search and refund') next = reply(search, toolUse('refund', { order: '9' }));
    return next.error ? next : { ...next, content: [...results, ...next.content] };
  };
}
