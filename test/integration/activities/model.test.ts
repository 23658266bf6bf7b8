import fc from 'fast-check';
import { startTest } from 'holdline/testing';
import { generatedScenario, playSteps, scripted } from '../../support/generated-scenario';
import { agentWith, ofType, orderTool, useTemporal } from '../../support/harness';

const temporal = useTemporal({ skipTime: false });
const { SEED = 1042, RUNS = 8 } = process.env;

async function play(steps, responses, options) {
  const effects = [];
  const write = (name, rules) =>
    orderTool(name, {
      ...rules,
      run({ order }, { toolUseId }) {
        effects.push({ name, toolUseId });
        if (name === 'email' && order === '2') throw new Error('The answer was lost.');
      },
    });
  const tools = [
    orderTool('status'),
    write('refund', { effect: 'idempotent', approval: { from: 'staff' } }),
    write('email', { effect: 'at-most-once', approval: 'none' }),
    { type: 'web_search_20260318', name: 'web_search' },
  ];
  const { historyLimit, ...agentOptions } = options;
  const agent = agentWith({ tools, budget: { roundsPerTurn: 4 }, ...agentOptions });
  const script = [...responses];
  const t = await startTest({ agent, respond: scripted(script), server: temporal.server, worker: { historyLimit } });
  try {
    await playSteps(t, steps);
    script.length = 0;
    await t.say('Goodbye');
    return { effects, events: await t.events() };
  } finally {
    // This fails if the fake Claude has answered 400.
    await t.stop();
  }
}

test(
  'whatever happens, Claude accepts every request, no gated tool runs unapproved, and no write runs twice',
  async () => {
    const seen = new Set();

    await fc.assert(
      fc.asyncProperty(generatedScenario, async (scenario) => {
        const { effects, events } = await play(...scenario);

        const ids = (list) => list.map(({ toolUseId }) => toolUseId).filter((id) => !id.startsWith('search'));
        const approved = ofType(events, 'decision').filter(
          ({ decision, verdict }) => decision === 'approve' && verdict === 'accepted',
        );
        expect(ids(approved)).toEqual(expect.arrayContaining(ids(effects.filter(({ name }) => name === 'refund'))));
        expect([...new Set(ids(effects))]).toEqual(ids(effects));
        expect(ids(ofType(events, 'tool_finished')).sort()).toEqual(ids(ofType(events, 'tool_called')).sort());
        for (const { outcome, reason } of events) seen.add(outcome).add(reason);
      }),
      { seed: Number(SEED), numRuns: Number(RUNS), endOnFailure: true },
    );

    expect([...seen]).toEqual(
      expect.arrayContaining(['done', 'failed', 'repeated', 'rejected', 'interrupted', 'error']),
    );
  },
  20_000 * Number(RUNS),
);
