import type { CoveredRun } from './files';

/** A few runs that have all the tags between them. Fails if no run has one of the tags. */
export function coveringSample(runs: CoveredRun[], tags: string[]): CoveredRun[] {
  if (tags.length === 0) return [];
  const gain = ({ covers }: CoveredRun) => tags.filter((tag) => covers.includes(tag)).length;
  const best = runs.reduce((one, other) => (gain(other) > gain(one) ? other : one));
  if (gain(best) === 0) throw new Error(`No history covers ${tags.join(', ')}.`);
  const rest = tags.filter((tag) => !best.covers.includes(tag));
  return [best, ...coveringSample(runs, rest)];
}
