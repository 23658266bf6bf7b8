import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { coverageOf } from './released/corpus/coverage';
import { readCorpus } from './released/corpus/files';
import { plant, PLANTED_CHANGES } from './released/corpus/planted-changes';
import { releasedRuns, replayFailures } from './released/corpus/replay';
import { RELEASES } from './released/releases';
import { captureLogs } from './support/harness';

const code = readFileSync(require.resolve('#workflow-bundle'), 'utf8');
const runs = releasedRuns();

beforeAll(captureLogs);

test('every released history replays against this build', async () => {
  expect(await replayFailures(code, runs)).toEqual([]);
}, 300_000);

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

describe.each(RELEASES)('the corpus of %s', (release) => {
  const corpus = readCorpus(release);

  test('covers every signal, activity, timer, call stage and turn ending of that release', () => {
    const required = JSON.parse(readFileSync(join(__dirname, 'released', release, 'required-coverage.json'), 'utf8'));
    const covered = new Set(corpus.flatMap(({ covers }) => covers));

    const missing = Object.values(required)
      .flat()
      .filter((tag) => !covered.has(tag));

    expect(missing).toEqual([]);
  });

  test('holds all that its manifest says', async () => {
    for (const { name, history, covers } of corpus) {
      const found = await coverageOf(history);
      expect({ name, missing: covers.filter((tag) => !found.includes(tag)) }).toEqual({ name, missing: [] });
    }
  });
});
