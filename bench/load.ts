import { setTimeout } from 'node:timers/promises';
import { askForStream } from './pace';
import { startContender } from './processes';
import { percentile, round, times } from './statistics';

const HUNG_READS = 60;
const STARTING_AT_ONCE = 20;
const STALLED_MS = 30_000;
const MEASURE_MS = 30_000;
/** A bystander is one person, and not a second load. */
const THINK_MS = 500;

/** One contender beside `streams` replies at a real pace, hung reads and, where it has one, a hung `notify` hook. */
export async function underLoad(name, stage, streams) {
  const { claude } = stage;
  const one = await startContender(name, stage, { isUnderLoad: true });
  const begin = (id, text) => one.start(id).then(() => void one.say(id, text).catch(() => {}));
  await one.start('bystander');
  for (let turn = 0; turn < 20; turn++) await one.turn('bystander');

  for (const index of times(streams)) {
    if (!(await until(() => claude.streaming >= index - STARTING_AT_ONCE))) break;
    await begin(`stream-${index}`, askForStream(1e6));
  }
  await until(() => claude.streaming >= streams);
  for (const index of times(HUNG_READS)) await begin(`hung-${index}`, 'Call hang');
  await setTimeout(5_000);

  await one.tokenAges();
  const [turns, verdicts] = [[], []];
  let fewest = claude.streaming;
  for (let count = 0, end = Date.now() + MEASURE_MS; Date.now() < end; count++) {
    await one.start(`bystander-${count}`);
    turns.push((await one.turn(`bystander-${count}`)).ms);
    await setTimeout(THINK_MS);
    verdicts.push(...[(await one.verdict(`bystander-${count}`)) ?? []].flat());
    await setTimeout(THINK_MS);
    fewest = Math.min(fewest, claude.streaming);
  }
  const ages = await one.tokenAges();
  const figures = {
    streaming: fewest,
    'cut short': claude.cutShort,
    turns: turns.length,
    'turn p50, ms': round(percentile(0.5, turns)),
    'turn p95, ms': round(percentile(0.95, turns)),
    'verdict p95, ms': round(percentile(0.95, verdicts)),
    'token p95, ms': round(percentile(0.95, ages)),
    'peak, MB': round(one.child.peakMB),
  };
  claude.ends = true;
  return figures;
}

/** Tells whether it came true before the contender counted as stalled. */
async function until(isTrue) {
  for (const end = Date.now() + STALLED_MS; !isTrue(); await setTimeout(10)) if (Date.now() > end) return false;
  return true;
}
