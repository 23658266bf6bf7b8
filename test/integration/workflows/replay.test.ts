import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readCorpus } from '../../released/corpus/files';
import { replayFailures } from '../../released/corpus/replay';
import { coveringSample } from '../../released/corpus/sample';
import { RELEASES } from '../../released/releases';
import { captureLogs } from '../../support/harness';

const code = readFileSync(require.resolve('#workflow-bundle'), 'utf8');

beforeAll(captureLogs);

// `npm run test:release` replays them all.
test.each(RELEASES)(
  'histories of %s that cover its every signal, activity, timer and ending replay against this build',
  async (release) => {
    const required = JSON.parse(
      readFileSync(join(__dirname, '../../released', release, 'required-coverage.json'), 'utf8'),
    );
    const sample = coveringSample(readCorpus(release), Object.values<string[]>(required).flat());

    expect(await replayFailures(code, sample)).toEqual([]);
  },
  300_000,
);
