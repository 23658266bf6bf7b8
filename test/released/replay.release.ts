import { readFileSync } from 'node:fs';
import { captureLogs } from '../support/harness';
import { plant, PLANTED_CHANGES } from './corpus/planted-changes';
import { releasedRuns, replayFailures } from './corpus/replay';

const code = readFileSync(require.resolve('#workflow-bundle'), 'utf8');
const runs = releasedRuns();

beforeAll(captureLogs);

test('every released history replays against this build', async () => {
  expect(await replayFailures(code, runs)).toEqual([]);
}, 900_000);

test.each(PLANTED_CHANGES)(
  'replay fails when $name',
  async (change) => {
    const failures = await replayFailures(plant(code, change), runs, { stopAtFirst: true });

    expect(failures).toMatchObject([
      { error: expect.stringMatching(/DeterminismViolationError|transition is invalid/) },
    ]);
  },
  300_000,
);
