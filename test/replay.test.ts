import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { coverageOf } from './released/corpus/coverage';
import { readCorpus } from './released/corpus/files';
import { releasedRuns, replayFailures } from './released/corpus/replay';
import { RELEASES } from './released/releases';
import { captureLogs } from './support/harness';

const code = readFileSync(require.resolve('#workflow-bundle'), 'utf8');

beforeAll(captureLogs);

// `npm run test:release` replays them all.
test('a sample of the released histories, which covers all that they do, replays against this build', async () => {
  const covered = new Set();
  const addsSomething = ({ covers }) =>
    !covers || covered.size < covers.reduce((all, tag) => all.add(tag), covered).size;

  expect(await replayFailures(code, releasedRuns().filter(addsSomething))).toEqual([]);
}, 300_000);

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
