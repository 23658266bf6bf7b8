import { CARD_LENGTHS, needsOf } from './card-number';
import { inAscii, type Digit } from './digit-runs';
import { isCard } from './is-card';

const LONGEST_PHONE_NUMBER = 15;
/** The plus of a country code, and not one between two words or numbers. */
const LEADING_PLUS = /(^|[^\p{L}\p{N}])\+$/u;
const MONTH = '(0[1-9]|1[0-2])';
const EXPIRY = String.raw`((0?[1-9]|1[0-2])/(20)?\d\d|${MONTH} ?(20)?[2-4]\d)`;
/** What people type straight after a card number: a security code, an expiry date, or both. */
const joinedAfter = (code: string) => new RegExp(String.raw`^(${code}${EXPIRY}?|${EXPIRY}(${code})?)([ /]|$)`);
const JOINED_AFTER = joinedAfter(String.raw`\d{3}`);
/** American Express alone has 15 digits, and a code of four. */
const JOINED_AFTER_15 = joinedAfter(String.raw`\d{3,4}`);
const JOINED_BEFORE = new RegExp(String.raw`(^| )${MONTH}/(20)?\d\d$`);
/** The most digits that any of those needs to see. */
const REACH = 11;
/** How many characters on each side can say what a number is. */
const CONTEXT = 100;
const USUAL_LAYOUT = /^(\d+|\d{4}( \d{4}){3}|\d{4} \d{6} \d{4,5})$/;

/** Digits that are taken for a card number, by their places in the run. */
export interface Candidate {
  from: number;
  to: number;
  /** 0 for the usual length and layout, and up to 2 for others. */
  oddness: number;
}

/** Every candidate in one of the text's runs, in order of their starts. They may overlap. */
export function findCards(text: string, run: Digit[]): Candidate[] {
  const digits = run.map(({ value }) => value).join('');
  const isEdge = (place: number) => place === 0 || run[place]?.gap !== '';
  const written = (from: number, to: number) => write(run.slice(Math.max(from, 0), to));
  const read = (start: number, end: number) => inAscii(text.slice(Math.max(start, 0), end));
  const runStart = run[0]?.start ?? 0;
  const followsPlus = LEADING_PLUS.test(read(runStart - 2, runStart));

  const found: Candidate[] = [];
  const ends = new Set<number>();
  for (let from = 0; from < run.length; from++) {
    if (!isEdge(from) && !JOINED_BEFORE.test(written(from - REACH, from))) continue;
    for (const length of CARD_LENGTHS) {
      const to = from + length;
      const isPhoneNumber = followsPlus && to <= LONGEST_PHONE_NUMBER;
      const needs = to > run.length || isPhoneNumber ? undefined : needsOf(digits.slice(from, to));
      if (!needs) continue;
      const isUsualLength = length <= 16 && needs === 'nothing';
      const joined = length === 15 ? JOINED_AFTER_15 : JOINED_AFTER;
      if (!isEdge(to) && !(isUsualLength && joined.test(written(to, to + REACH)))) continue;

      const [start, end] = [run[from]?.start ?? 0, run[to - 1]?.end ?? 0];
      const [before, number, after] = [read(start - CONTEXT, start), read(start, end), read(end, end + CONTEXT)];
      if (!isCard({ needs, before, number, after, followsCard: ends.has(from) })) continue;
      const isUsualLayout = isEdge(to) && USUAL_LAYOUT.test(written(from, to).replaceAll('/', ' '));
      found.push({ from, to, oddness: Number(!isUsualLength) + Number(!isUsualLayout) });
      ends.add(to);
    }
  }
  return found;
}

/** The digits in ASCII, with each gap as a slash or one space. */
function write(digits: Digit[]): string {
  const plain = (gap: string) => (gap === '' || gap === '/' ? gap : ' ');
  return digits.map(({ gap, value }, place) => (place === 0 ? value : plain(gap) + value)).join('');
}
