import { hasValidChecksum } from './card-number';

const COUNTRIES_BY_LENGTH = {
  15: 'NO',
  16: 'BE',
  18: 'DK FI FO GL NL',
  19: 'MK SI',
  20: 'AT BA EE KZ LT LU XK',
  21: 'CH HR LI LV',
  22: 'BG BH CR DE GB GE IE ME RS VA',
  23: 'AE GI IL IQ',
  24: 'AD CZ ES MD PK RO SA SE SK TN VG',
  25: 'PT',
  26: 'IS TR',
  27: 'FR GR IT MC MR SM',
  28: 'AL AZ BY CY DO GT HU LB PL',
  29: 'BR EG PS QA UA',
  30: 'JO KW MU',
  31: 'MT',
};

const SHAPES = Object.entries(COUNTRIES_BY_LENGTH).map(
  ([length, countries]) =>
    String.raw`(?:${countries.replaceAll(' ', '|')})\d\d(?:[\s-]?[A-Z\d]){${Number(length) - 4}}`,
);
const IBAN = new RegExp(String.raw`\b(?:${SHAPES.join('|')})\b`, 'gi');

const DAY_OR_MONTH = String.raw`(?:0?[1-9]|[12]\d|3[01])`;
const DATE = String.raw`${DAY_OR_MONTH}([./-])${DAY_OR_MONTH}\1(19|20)\d\d|(19|20)\d\d-[01]\d-[0-3]\d`;
const PRICES = String.raw`\d{1,5}\.\d\d(\s+\d{1,5}\.\d\d){2,}`;
/** Three or more numbers of one length, which is longer than the groups on a card and shorter than a card. */
const ORDERS = [7, 8, 9, 10, 11, 12].map((length) => String.raw`\d{${length}}(\s+\d{${length}}){2,}`).join('|');
const AMAZON_ORDER = String.raw`\d{3}-\d{7}-\d{7}`;
const USPS_PARCEL = String.raw`9[2-5]\d\d( \d{4}){4} \d\d`;
/** Not where it is joined to other digits, as the end of a card number is to its expiry date. */
const OTHER_NUMBERS = new RegExp(
  String.raw`(?<!\d[./-]?)(?:${DATE}|${PRICES}|${ORDERS}|${AMAZON_ORDER}|${USPS_PARCEL})(?![./-]?\d)`,
  'g',
);

const SIM_NUMBER = /(?<!\d ?)89\d\d( \d{4}){3} \d{3,4}(?! ?\d)/g;

/** Overwrites numbers of a known form with as many letters, because their digits can pass for a card's. */
export function hideLookalikes(text: string): string {
  const hide = (found: string) => 'x'.repeat(found.length);
  return text
    .replace(IBAN, (found) => (hasValidCheckDigits(found) ? hide(found) : found))
    .replace(SIM_NUMBER, (found) => (hasValidChecksum(found.replaceAll(' ', '')) ? hide(found) : found))
    .replace(OTHER_NUMBERS, hide);
}

function hasValidCheckDigits(spaced: string): boolean {
  const iban = spaced.replace(/[\s-]/g, '');
  const digits = (iban.slice(4) + iban.slice(0, 4)).replace(/\D/g, (letter) => String(parseInt(letter, 36)));
  return BigInt(digits) % 97n === 1n;
}
