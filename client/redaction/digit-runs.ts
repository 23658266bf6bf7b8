/** Anything but a letter or a number. The plus of a country code begins a new run. */
const SPACING = String.raw`(?:(?!\s\+\d)[^\p{L}\p{N}]|ー)`;
const RUN = new RegExp(String.raw`\p{Nd}(?:${SPACING}*\p{Nd})*`, 'gu');
const DIGIT = /\p{Nd}/u;
const VALUES = new Map<string, string>();

export interface Digit {
  /** In ASCII. */
  value: string;
  start: number;
  end: number;
  /** What stands between this digit and the one before it in the run. */
  gap: string;
}

/** Each stretch of digits, in any script, with nothing but spacing between them. */
export function* digitRuns(text: string): Generator<Digit[]> {
  for (const run of text.matchAll(RUN)) {
    const digits: Digit[] = [];
    for (const { 0: digit, index } of run[0].matchAll(/\p{Nd}/gu)) {
      const start = run.index + index;
      const gap = text.slice(digits.at(-1)?.end ?? start, start);
      digits.push({ value: valueOf(digit), start, end: start + digit.length, gap });
    }
    yield digits;
  }
}

/** The text with its digits, and its full-width letters and signs, in ASCII. */
export function inAscii(text: string): string {
  return text.normalize('NFKC').replace(/(?![0-9])\p{Nd}/gu, valueOf);
}

/** Unicode keeps each script's digits in a row from 0 to 9, and a few rows follow each other. */
function valueOf(digit: string): string {
  const known = digit <= '9' ? digit : VALUES.get(digit);
  if (known) return known;
  const point = digit.codePointAt(0) ?? 0;
  let first = point;
  while (DIGIT.test(String.fromCodePoint(first - 1))) first--;
  const value = String((point - first) % 10);
  VALUES.set(digit, value);
  return value;
}
