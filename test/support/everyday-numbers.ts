import { hash } from 'node:crypto';

/** Adds Luhn's check digit, worked out apart from the code under test. */
export function withCheckDigit(body: string): string {
  const doubled = [0, 2, 4, 6, 8, 1, 3, 5, 7, 9];
  const sum = [...body].reverse().reduce((total, digit, place) => total + (place % 2 ? +digit : doubled[digit]), 0);
  return body + ((10 - (sum % 10)) % 10);
}

function gtin(body: string): string {
  const sum = [...body].reverse().reduce((total, digit, place) => total + digit * (place % 2 ? 1 : 3), 0);
  return body + ((10 - (sum % 10)) % 10);
}

function iban(country: string, account: string): string {
  const letters = [...country].map((letter) => parseInt(letter, 36)).join('');
  return country + String(98n - (BigInt(`${account}${letters}00`) % 97n)).padStart(2, '0') + account;
}

const inFours = (text: string) => text.replace(/.{4}(?=.)/g, '$& ');

/**
 * Gives `fill`, which makes a text from a shape: `#` is a random digit, `#{5}` five of them, `%` a hexadecimal one,
 * and `(a|b)` one of its choices. The same seed gives the same texts.
 */
export function filler(seed: string): (shape: string) => string {
  let [bytes, round] = [[], 0];
  function below(limit: number) {
    if (bytes.length === 0) bytes = [...hash('sha512', `${seed} ${round++}`, 'buffer')];
    return (bytes.pop() * 256 + bytes.pop()) % limit;
  }
  return (shape) =>
    shape
      .replace(/\((.*?)\)/gs, (_, choices) => choices.split('|')[below(choices.split('|').length)])
      .replace(/([#%])\{(\d+)\}/g, (_, sign, times) => sign.repeat(times))
      .replace(/[#%]/g, (sign) => below(sign === '#' ? 10 : 16).toString(16));
}

const LEAD = '(1|2|3|4|5|6|7|8|9)';
const DAY = '(0|1|2)(1|2|3|4|5|6|7|8)';
const MONTH = '(01|02|03|04|05|06|07|08|09|10|11|12)';
const SIXTY = '(0|1|2|3|4|5)#';
const list = (item: string, gap: string, length: number) => Array(length).fill(item).join(gap);

/** Numbers that are not cards: a shape for `fill`, and what finishes it. */
const KINDS = {
  'photo, Facebook': [`#{9}_${LEAD}#{15}_${LEAD}#{18}_n.jpg`],
  'photo, Messenger': [`(received_|)${LEAD}#{15}.jpeg`],
  'photo, Telegram': ['photo_(4|5|6)#{18}_y.jpg'],
  'photo, 19 digits': [`(IMG_|image|)${LEAD}#{18}.(jpg|png|HEIC)`],
  'photo, camera': [`(IMG|PXL)_202#${MONTH}${DAY}_#{9}.jpg`],
  screenshot: [`Screenshot_202#-${MONTH}-${DAY}-${DAY}-${SIXTY}-${SIXTY}-###_com.shop.jpg`],
  'order, Amazon': ['(1|2|3|4|7)(0|1)#-#{7}-#{7}'],
  'order, eBay': ['##-#{5}-#{5}'],
  'order, Walmart': ['2000###-#{8}'],
  'order, AliExpress': ['(30|80|81|82|11)#{14}'],
  'order, Temu': ['PO-###-#{17}'],
  'order, TikTok Shop': ['57#{16}'],
  'order, Shopify': ['(4|5|6)#{12}'],
  'order, Taobao': ['(1|2|3|4)#{18}'],
  'order, 16 digits, called one': ['(order|order number|Order ID:|Bestellnummer) #{16}'],
  'order and date': [`#{8} - ${DAY}/${MONTH}/202#`],
  'two orders, called so': ['orders #{8} #{8}'],
  'five orders': [list('#{8}', '\n', 5)],
  'parcel, UPS': ['1Z###AA#{11}'],
  'parcel, USPS': ['9(2|3|4)#{20}'],
  'parcel, USPS in fours': ['9(2|3|4)#{20}', inFours],
  'parcel, USPS with its ZIP code, in fours': ['420#{5}94#{20}', inFours],
  'parcel, FedEx': ['(#{12}|#{15}|#{20}|96#{20})'],
  'parcel, DHL': ['(00340434#{12}|JJD#{18}|JD01#{16})'],
  'parcel, DPD': ['#{14}'],
  'parcel, Yunda': ['4(3|6)#{13}'],
  IMEI: ['(35|86|01)#{12}', withCheckDigit],
  ICCID: ['89(#{16}|#{17})', withCheckDigit],
  'ICCID in fours': ['89(#{16}|#{17})', (body) => inFours(withCheckDigit(body))],
  'IBAN, German': ['#{18}', (account) => inFours(iban('DE', account))],
  'IBAN, Austrian': ['#{16}', (account) => inFours(iban('AT', account))],
  'account, Polish': [`## ${list('####', ' ', 6)}`],
  'phone, international': ['+(49 1###|55 11 9#|62 8###|86 1###) #{7}'],
  'two phones': [list('(4|5|6)##-###-####', ' ', 2)],
  'EAN, German or Japanese': ['4#{11}', gtin],
  ISBN: ['978#{9}', gtin],
  'GTIN-14': ['(0|1|2|3|4|5|6|7|8)#{12}', gtin],
  'Unix time': ['17(#{11}|#{14}|#{17})'],
  timestamp: [`202#${MONTH}${DAY}${DAY}${SIXTY}${SIXTY}(|###)`],
  'snowflake, Discord': [`(${LEAD}#{17}|1#{18})`],
  'snowflake, TikTok': ['(66|67|68|69|70|71|72|73|74|75)#{17}'],
  UUID: ['%{8}-%{4}-4%{3}-(8|9|a|b)%{3}-%{12}'],
  URL: [`(https://|www.|)shop.example/(item/|p?id=)${LEAD}#{15}`],
  invoice: ['(INV-|RE|INV/202#/|202#-)(#{12}|#{16})'],
  prices: [list('(#|##|###).##', ' ', 5)],
  'amounts, with commas': [list('(###|####)', ', ', 6)],
  dates: [list(`${DAY}.${MONTH}.2#`, ' ', 4)],
  coordinates: ['(4|5)#.#{14}, #.#{16}'],
  'gift card': ['(6006|6035|6036|6050|6340)#{11}', (body) => inFours(withCheckDigit(body))],
  'gift card, called one': ['6#{14}', (body) => `gift card ${inFours(withCheckDigit(body))}`],
  'any 13 digits': ['#{13}'],
  'any 15 digits': ['#{15}'],
  'any 17 digits': ['#{17}'],
  'any 18 digits': ['#{18}'],
  'any 19 digits': ['#{19}'],
  'any 20 digits, in fours with dashes': [list('####', '-', 5)],
  'any 24 digits, in fours': ['#{24}', inFours],
  '16 digits in fours, with a label': [
    `(order number|order no.|tracking number is|serial number:|voucher code|Bestellnummer|订单号) ${list('####', '-', 4)}`,
  ],
  'EAN of a card game': ['40#{10}', (body) => `card game ${gtin(body)}`],
  'sums and times': ['card shows ($4#.## + $###.## + $##.## + $###.##|14:3#:1# 15:4#:2# 16:1#)'],
};

const SENTENCES = [
  '$',
  'It is $.',
  'Hello, can you look at $ for me?',
  'My card was charged twice and I want to know why. See $',
  '这是$，谢谢',
];

/** The same `count` sentences for each kind, every time. Each holds a number of that kind. */
export function everydayNumbers(count: number, kinds = KINDS): [kind: string, sentences: string[]][] {
  return Object.entries(kinds).map(([kind, [shape, finish = (text) => text]]) => {
    const fill = filler(kind);
    const sentence = (_, index) => SENTENCES[index % SENTENCES.length].replace('$', finish(fill(shape)));
    return [kind, Array.from({ length: count }, sentence)];
  });
}
