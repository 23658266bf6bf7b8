import { needsOf, type Needs } from './card-number';
import { hasCardWord, nameAtEnd, speaksOfPaying, startsWithCardDetail } from './words';

/** Digits that pass for a card's, and the text around them. All digits are in ASCII. */
export interface Sighting {
  needs: Needs;
  before: string;
  /** With the gaps as they were typed. */
  number: string;
  after: string;
  /** Another card ends just before it. */
  followsCard: boolean;
}

const MONTH = '(?:0[1-9]|1[0-2])';
const YEAR = String.raw`(?:20)?[23]\d`;
const CODE = String.raw`\d{3,4}`;
const GAP = String.raw`[\s,;|/(.-]*`;
/** Nothing else is written so, unless it is part of a whole date. */
const EXPIRY = String.raw`(?:${MONTH}|[1-9]) ?[/|] ?(?:20)?[2-4]\d`;
const EXPIRY_AFTER = new RegExp(String.raw`^${GAP}(?:${CODE}${GAP})?${EXPIRY}(?:\d{3}|(?!/\d\d(?:\d\d)?\b))(?!\d)`);
const EXPIRY_BEFORE = new RegExp(String.raw`(?<![\d/])${EXPIRY}(?:${GAP}\d{3})?${GAP}$`);
/** An expiry date that other digits can look like, such as 1228, with or without a security code. */
const LOOSE_EXPIRY = `${MONTH}[ .-]?${YEAR}`;
const DETAILS_AFTER = new RegExp(
  String.raw`^${GAP}(?:\d{3}${GAP}${LOOSE_EXPIRY}|${LOOSE_EXPIRY}(?:${GAP}${CODE})?)(?!\d|[ -]\d{4}\b)`,
);
const LOOSE_EXPIRY_BEFORE = new RegExp(String.raw`(?<!\d\D?)${LOOSE_EXPIRY}${GAP}$`);
const CODE_AFTER = new RegExp(String.raw`^${GAP}${CODE}(?!\d)`);

/** As on a card, perhaps with a gap left out, or spelt out in pairs or digit by digit. */
const USUAL_GROUPS = /^(?:(?:4 )+[1-5]|4 6 [45]|6 13|4 4 4 7|4 4 8|4 8 4|8 4 4|(?:2 ){7}[12]|(?:1 )+1)$/;
const ADDRESS_OR_FILE =
  /:\/\/|www\.|\.[a-z]{2,}\/|\d@|[a-z\d]_\d|\d_[a-z\d]|\.(?:jpe?g|png|gif|webp|hei[cf]|avif|pdf|mp4|mov|html?|csv|txt|zip)\b/i;
/** Such as INV-, or the whole part of a decimal. */
const PREFIX = /(?:[A-Z](?:[/-]\d{0,4})*|\d[.-])$/;
const SUFFIX = /^(?:[A-Z]{1,2}\b|[.-]\d)/;
/** The brands whose gift cards pay anywhere. */
const OPEN_GIFT_CARD = /^(?:4|5[1-5]|2|3[47])/;

/** One number in ten passes the checksum by chance, so this weighs how it is written and what stands beside it. */
export function isCard(sighting: Sighting): boolean {
  const { needs, before, number, after } = sighting;
  const layout = layoutOf(number);
  if (layout === 'list') return false;
  if (layout !== 'groups') {
    const head = /[\w.:/?&=%#@+~-]*$/.exec(before)?.[0] ?? '';
    const token = head + number.replaceAll('_', '-') + (/^[\w.:/?&=%#@+~-]*/.exec(after)?.[0] ?? '');
    if (ADDRESS_OR_FILE.test(token) && !EXPIRY_AFTER.test(after)) return hasCardWord(head.slice(-15));
  }

  // Such as OD4123…, where only a plain card number is worth a second look.
  const letters = /[A-Z]+$/.exec(before)?.[0];
  if (letters && !hasCardWord(letters) && (needs !== 'nothing' || /^\d/.test(after))) return false;

  const name = nameAtEnd(before);
  if (name === 'other card' && !OPEN_GIFT_CARD.test(number)) return false;
  if (name === 'card' || EXPIRY_AFTER.test(after) || EXPIRY_BEFORE.test(before) || startsWithCardDetail(after)) {
    return true;
  }

  if (layout === 'odd' || needs === 'name') return false;
  if (layout === 'groups') return !gapsIn(number).some((gap) => isPartOfLongerNumber(sighting, gap));
  if (needs === 'groups' || (/^\d/.test(after) && !DETAILS_AFTER.test(after))) return false;
  if (PREFIX.test(before) || (SUFFIX.test(after) && !DETAILS_AFTER.test(after) && !CODE_AFTER.test(after)))
    return false;
  return name !== 'other number';
}

const gapsIn = (number: string) => [...new Set(number.match(/\D+/g))];

function layoutOf(number: string): 'unbroken' | 'groups' | 'odd' | 'list' {
  const sizes = number.split(/\D+/).map(({ length }) => length);
  if (sizes.length === 1) return 'unbroken';
  const isUsual = USUAL_GROUPS.test(sizes.join(' '));
  if (/[,、]/.test(number) && !(isUsual && sizes[0] === 4)) return 'list';
  if (/,\s|、/.test(number)) return 'odd';
  // Short groups with two kinds of gap are prices, dates or times.
  return isUsual && (Number(sizes[0]) > 2 || gapsIn(number).length === 1) ? 'groups' : 'odd';
}

/** Whether its groups go on at either end, as those of a tracking number or an account do. */
function isPartOfLongerNumber({ before, number, after, followsCard }: Sighting, gap: string): boolean {
  const [first = '', second = '', ...rest] = number.split(/\D+/);
  if (first.length !== second.length) return false;
  const isGroup = (digits = '') => digits.length === first.length;

  // With what is joined to it, so that the end of a date or of a phone number is no group.
  const previous = /\d[\d./-]*$/.exec(before.split(gap).at(-2) ?? '')?.[0];
  if (before.endsWith(gap) && isGroup(previous) && !followsCard && !LOOSE_EXPIRY_BEFORE.test(before)) return true;

  const [, next, further] = after.split(gap).map((text) => /^\d+(?:[./-]\d+)*/.exec(text)?.[0]);
  if (!after.startsWith(gap) || !isGroup(next) || !isGroup(rest.at(-1))) return false;
  if (DETAILS_AFTER.test(after) || needsOf(after.replace(/\D/g, '').slice(0, 16)) === 'nothing') return false;
  // One more group may be an amount or a postcode.
  return isGroup(further) || (first.length === 4 && !speaksOfPaying(before));
}
