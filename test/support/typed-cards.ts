import { filler, withCheckDigit } from './everyday-numbers';

/** Each brand's numbers without their check digit, and the groups in which people type them. */
const FOURS = '(16|4 4 4 4|4 4 4 4|4 4 8|8 8|4 12|2 2 2 2 2 2 2 2)';
const BRANDS = [
  ['4#{14}', FOURS], // Visa
  ['(51|52|53|54|55|23|26)#{13}', FOURS], // Mastercard
  ['(34|37)#{12}', '(15|4 6 5|4 4 4 3)'], // American Express
  ['(6011|644#|65##)#{11}', FOURS], // Discover
  ['(300|305|36#|38#)#{10}', '(14|4 6 4|4 4 4 2)'], // Diners Club
  ['35(28|3#|8#)#{11}', FOURS], // JCB
  ['62#{13}', FOURS], // UnionPay
  ['62#{16}', '(19|4 4 4 4 3|6 13)'],
  ['(5018|5893|6304|6759|2200|2204|9792|6070|6521|5067|6363|6062|5061)#{11}', FOURS], // Maestro, Mir, Troy, RuPay, …
];
const GAP = '( | | |-|-|.|  | - |–|\u00a0|\u3000|\n|/|_)';
const DETAILS = '(||| 12/28| 03/2029 ###|, exp 1/27, cvv ###| ###| 0130 ###|\n12/28\n###| ### 11/30| 12-28| 50 euros)';
/** ASCII, Arabic, Persian, Devanagari, Bengali, Thai and full width. */
const ZEROS = [0x30, 0x30, 0x30, 0x30, 0x660, 0x6f0, 0x966, 0x9e6, 0xe50, 0xff10];
/** Most do not say that it is a card. */
const SENTENCES = [
  '$',
  'Please use $.',
  'Refund order 1042 to $, thanks',
  'ADA LOVELACE\n$',
  'here you go:$',
  '"$"',
  'Bitte auf $ erstatten',
  'Верните деньги на $ пожалуйста',
  '请退到$谢谢',
  '番号は$です',
  '$로 환불해 주세요',
  'استخدم $ من فضلك',
  'ใช้$ครับ',
  'My card number is $',
  'cc#$',
  'Please refund order 1042 $',
  'Please use this card for the order $',
  'JOHN SMITH-$',
];

/** The same `count` generated sentences every time, each with the middle of its card's number as it was typed. */
export function typedCards(count: number): { text: string; middle: string }[] {
  const fill = filler('cards');
  const pick = (choices) => choices[fill('####') % choices.length];
  return Array.from({ length: count }, () => {
    const [body, groups] = pick(BRANDS);
    const digits = [...withCheckDigit(fill(body))];
    const sizes = fill(groups).split(' ');
    // In two parts, a dot would make it a decimal, and a slash or an underscore a reference.
    const gap = fill(sizes.length === 2 && sizes[0] !== '6' ? '( |-|\n)' : GAP);
    const number = sizes.map((size) => digits.splice(0, +size).join('')).join(gap);
    const zero = pick(ZEROS);
    const inScript = (text) => text.replace(/\d/g, (digit) => String.fromCodePoint(zero + +digit));
    return {
      text: pick(SENTENCES).replace('$', inScript(number + fill(DETAILS))),
      middle: inScript(number.slice(4, -4)),
    };
  });
}
