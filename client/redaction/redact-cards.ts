import { digitRuns, type Digit } from './digit-runs';
import { findCards, type Candidate } from './find-cards';
import { hideLookalikes } from './hide-lookalikes';

interface Stretch {
  from: number;
  to: number;
  candidates: Candidate[];
}

/** Replaces each card number with `[card …4242]`. That is shorter than any card number, so the text still fits. */
export function redactCards(text: string): string {
  let [redacted, copiedTo] = ['', 0];
  for (const run of digitRuns(hideLookalikes(text))) {
    for (const stretch of joinOverlaps(findCards(text, run))) {
      const marks = likeliest(stretch).map(({ to }) => mark(run.slice(to - 4, to)));
      redacted += text.slice(copiedTo, run[stretch.from]?.start) + marks.join(' ');
      copiedTo = run[stretch.to - 1]?.end ?? text.length;
    }
  }
  return redacted + text.slice(copiedTo);
}

function mark(lastFour: Digit[]): string {
  return `[card …${lastFour.map(({ value }) => value).join('')}]`;
}

/** Part of a card number and its neighbour can pass by chance. Either may be the real one, so both go. */
function joinOverlaps(candidates: Candidate[]): Stretch[] {
  const stretches: Stretch[] = [];
  for (const candidate of candidates) {
    const last = stretches.at(-1);
    if (last && candidate.from < last.to) {
      last.to = Math.max(last.to, candidate.to);
      last.candidates.push(candidate);
    } else stretches.push({ from: candidate.from, to: candidate.to, candidates: [candidate] });
  }
  return stretches;
}

/** The least odd candidates that do not overlap. Only their last digits are kept. */
function likeliest({ from, to, candidates }: Stretch): Candidate[] {
  const taken = new Uint8Array(to - from);
  const chosen = new Set<Candidate>();
  for (const oddness of [0, 1, 2]) {
    for (const candidate of candidates) {
      const places = taken.subarray(candidate.from - from, candidate.to - from);
      if (candidate.oddness !== oddness || places.includes(1)) continue;
      places.fill(1);
      chosen.add(candidate);
    }
  }
  return candidates.filter((candidate) => chosen.has(candidate));
}
