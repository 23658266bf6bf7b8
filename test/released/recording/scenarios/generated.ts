import fc from 'fast-check';
import { generatedScenario, playSteps, scripted } from '../../../support/generated-scenario';
import type { Scenario, Scenarios } from '../scenario';

const SEED = 1042;
const COUNT = 8;

function losesOneAnswer({ order }) {
  if (order === '2') throw new Error('The answer was lost.');
}

function scenarioOf([steps, responses, { historyLimit, whileWaiting }], index: number): Scenario {
  const script = [...responses];
  return {
    agent: { whileWaiting, budget: { roundsPerTurn: 4 } },
    tools: { email: { run: losesOneAnswer } },
    worker: { historyLimit },
    notifies: index % 2 === 1,
    respond: scripted(script),
    async play(t) {
      await playSteps(t, steps);
      script.length = 0;
      await t.say('Goodbye');
    },
  };
}

/** The scenarios of the model test. */
export const generated: Scenarios = Object.fromEntries(
  fc
    .sample(generatedScenario, { seed: SEED, numRuns: COUNT })
    .map((sample, index) => [`generated-${index + 1}`, scenarioOf(sample, index)]),
);
