import fc from 'fast-check';
import { redactCards } from '../../../client/redaction/redact-cards';
import { everydayNumbers, withCheckDigit } from '../../support/everyday-numbers';
import { MORE_KINDS } from '../../support/more-everyday-numbers';
import { typedCards } from '../../support/typed-cards';

const SEEDED = { seed: Number(process.env.SEED ?? 1042), numRuns: Number(process.env.RUNS ?? 1_000) };
const SAMPLES = Number(process.env.SAMPLES ?? 1_000);
const ISSUED = Object.entries({
  13: ['4'],
  14: ['300', '36', '38'],
  15: ['34', '37'],
  16: ['4', '51', '55', '2221', '2720', '3528', '3589', '6011', '65', '62', '2200', '9792'],
  17: ['62'],
  18: ['62', '67'],
  19: ['4', '62', '50'],
}).flatMap(([length, prefixes]) => prefixes.map((prefix) => ({ prefix, length: Number(length) })));
const GAPS = [' ', '  ', '\u00a0', '\u202f', '\u3000', '\u200b', '\t', '\n', '\r\n', '-', ' – ', '\u2011', '.', '. '];
/** ASCII, Arabic, Persian, Devanagari, Thai, full width, and two mathematical rows. */
const ZEROS = [0x30, 0x660, 0x6f0, 0x966, 0xe50, 0xff10, 0x1d7ce, 0x1d7f6];

const digits = (minLength, maxLength = minLength) =>
  fc.noBias(fc.string({ unit: fc.constantFrom(...'0123456789'), minLength, maxLength, size: 'max' }));
const card = fc
  .constantFrom(...ISSUED)
  .chain(({ prefix, length }) => digits(length - prefix.length - 1).map((rest) => withCheckDigit(prefix + rest)));
const gap = fc.constantFrom(...GAPS);
const spacing = fc.array(fc.oneof(fc.constant(''), fc.constant(''), gap), { minLength: 19, maxLength: 19 });
const typedCard = fc.tuple(card, spacing, fc.constantFrom(...ZEROS)).map(([number, gaps, zero]) => ({
  number,
  typed: [...number].map((digit, place) => (place ? gaps[place] : '') + String.fromCodePoint(zero + +digit)).join(''),
}));

test.each([
  ['Use 4242 4242 4242 4242, please', 'Use [card …4242], please'],
  ['3782 822463 10005', '[card …0005]'],
  ['カードは４２４２ー４２４２ー４２４２ー４２４２です', 'カードは[card …4242]です'],
  ['scan_5555_5555_5555_4444.jpg', 'scan_[card …4444].jpg'],
  ['5555555555554444 12/28 123', '[card …4444] 12/28 123'],
  ['12/28 123 5555 5555 5555 4444', '12/28 123 [card …4444]'],
  ['card 5555555555554444123', 'card [card …4444]123'],
  ['555555555555444412/28', '[card …4444]12/28'],
  ['55555555555544441228123', '[card …4444]1228123'],
  ['3782 822463 100057890', '[card …0005]7890'],
  ['4111-1111-1111-2010-12-28', '[card …2010]-12-28'],
  ['12/285555555555554444', '12/28[card …4444]'],
  ['4111 1111 1111 1111 5555 5555 5555 4444', '[card …1111] [card …4444]'],
  ['visa+378282246310005', 'visa+[card …0005]'],
  ['+90 532 000 00 00 5555555555554444', '+90 532 000 00 00 [card …4444]'],
  ['Use this card for the order: 4111111111111111', 'Use this card for the order: [card …1111]'],
  ['gift card 4111111111111111', 'gift card [card …1111]'],
  ['The gift card failed, use 6011111111111117', 'The gift card failed, use [card …1117]'],
  ['ada1@shop.example,4111111111111111,123', 'ada1@shop.example,[card …1111],123'],
  ['4111 111 11111 1111', '[card …1111]'],
  ['4242,4242,4242,4242', '[card …4242]'],
  ['4111111111111111/5555555555554444', '[card …1111]/[card …4444]'],
  ['5555 5555 5555 4444 2024-05-12', '[card …4444] 2024-05-12'],
  ['My Visa is 4222222222222', 'My Visa is [card …2222]'],
  ['card: 4242, 4242, 4242, 4242', 'card: [card …4242]'],
  ['42424242 42424242, CVC 123', '[card …4242], CVC 123'],
  ['shop.example/pay?card=4242424242424242', 'shop.example/pay?card=[card …4242]'],
  ['415-555-2671 5555 5555 5555 4444', '415-555-2671 [card …4444]'],
  ['Pay 5555 5555 5555 4444 1500', 'Pay [card …4444] 1500'],
  ['DE00 5555 5555 5555 4444 00', 'DE00 [card …4444] 00'],
  // With these three digits the card passes for one of 19, whose last four would give the security code away.
  ['4111 1111 1111 1111 003', '[card …1111]'],
])('%j becomes %j', (text, redacted) => expect(redactCards(text)).toBe(redacted));

test.each([
  'Please refund order 1042 $',
  'refund 1500 $',
  '$ 2000',
  'Pay order 1042 $ 2000',
  'Please use this card for the order $',
  'Here is the card for the booking $',
  'I want to pay for the order $',
  'For the order $ is my Visa',
  'my account number is $',
  'JOHN SMITH-$',
  'ANN LEE-$',
  'Ann LEE-$',
])('a card is found in %j, however it is grouped', (sentence) => {
  for (const number of ['4111111111111111', '4111 1111 1111 1111', '41111111-11111111', '4111 111111111111']) {
    expect(redactCards(sentence.replace('$', number))).toBe(sentence.replace('$', '[card …1111]'));
  }
});

test.each([' | ', '*', '+', ':', ';', '~', ' = ', '\\'])('%j can stand between the groups', (sign) => {
  expect(redactCards(['4111', '1111', '1111', '1111'].join(sign))).toBe('[card …1111]');
});

test.each(['card number is ', 'Kartennummer: ', 'номер карты ', '卡号是', 'tarjeta de crédito es '])(
  'a card of a rare length is found after %j',
  (name) => expect(redactCards(`${name}4222222222222`)).toBe(`${name}[card …2222]`),
);

test.each([
  ['a wrong checksum', '4242 4242 4242 4241'],
  ['no issuer', withCheckDigit('123456789012345')],
  ["a length that is not the issuer's", withCheckDigit('55555555555544')],
  ['a list', '4242, 4242, 4242, 4242'],
  ['the middle of a long number', '940042424242424242420000'],
  ['a phone number', `+${withCheckDigit('491511234567')}`],
  ['a photo of a card', 'My card: 4242424242424242.jpg'],
  ['an order', 'Refund this order: 4242424242424242'],
  ['an order in groups', 'I paid for order number 4242 4242 4242 4242'],
  ['an order in a sentence after a card', 'My card was charged. See order 4242424242424242'],
  ['a barcode near a word for a card', 'card game 4222222222222'],
  ['an IMEI', '490154203237518'],
  ['an IBAN', 'de89 3704 0044 0532 0130 00'],
])('%s is left alone', (_what, text) => expect(redactCards(text)).toBe(text));

test('a number that is called a card is found in any script, however it is spaced', () => {
  fc.assert(
    fc.property(typedCard, ({ typed }) =>
      /^Use card \[card …\d{4}\], thanks$/.test(redactCards(`Use card ${typed}, thanks`)),
    ),
    SEEDED,
  );
});

test('whatever numbers stand beside a card, none of its digits is left but in the mark', () => {
  const neighbour = fc.array(fc.tuple(digits(1, 8), gap), { maxLength: 3 }).map((parts) => parts.flat());
  fc.assert(
    fc.property(neighbour, typedCard, neighbour, (before, { typed }, after) => {
      const [head, tail] = [`card ${before.join('')}`, after.toReversed().join('')];
      const left = redactCards(head + typed + tail).split(/\[card …\d{4}\]/);
      expect(left.length).toBeGreaterThan(1);
      // What remains is a piece of the neighbours. The card's own digits would make it longer than they are.
      expect(head.startsWith(left[0]) && tail.endsWith(left.at(-1))).toBe(true);
      for (const between of left.slice(1, -1)) expect(`${head} ${tail}`).toContain(between);
    }),
    SEEDED,
  );
});

test('a card in groups of four keeps its own last four, beside an expiry date and a security code', () => {
  const sixteen = card.filter((number) => number.length === 16 && number[0] !== '3');
  fc.assert(
    fc.property(sixteen, gap, digits(3), fc.boolean(), (number, space, code, isCodeFirst) => {
      const after = isCodeFirst ? `${code} 12/28` : `12/28 ${code}`;
      const redacted = redactCards(`${number.match(/.{4}/g).join(space)} ${after}`);
      expect(redacted.startsWith(`[card …${number.slice(-4)}]`)).toBe(true);
    }),
    SEEDED,
  );
});

test('a card is found whichever way its expiry date and security code are joined to it', () => {
  const usual = card.filter((number) => number.length === 16 && number[0] !== '3');
  const expiry = fc.constantFrom('', '1228', '122028', '12/28', '12/2028', '12-28', '12.2028', '1/28', '01 28');
  fc.assert(
    fc.property(usual, expiry, fc.option(digits(3), { nil: '' }), fc.boolean(), (number, date, code, isCodeFirst) => {
      expect(redactCards(`card ${number}${isCodeFirst ? code + date : date + code}`)).toMatch(/^card \[card …\d{4}\]/);
    }),
    SEEDED,
  );
});

test('no text grows, and none changes without thirteen digits', () => {
  const piece = fc.oneof(
    typedCard.map(({ typed }) => typed),
    digits(1, 20),
    gap,
    fc.string({ unit: 'binary', maxLength: 5 }),
  );
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const text = pieces.join('');
      const redacted = redactCards(text);
      expect(redacted.length).toBeLessThanOrEqual(text.length);
      if ((text.match(/\p{Nd}/gu) ?? []).length < 13) expect(redacted).toBe(text);
    }),
    SEEDED,
  );
});

// As long as the longest result. In quadratic time, each would outlast the test's timeout.
test.each(['4', '4 ', '4242 ', '62 ', 'DE89 ', '4.42 ', '42424242 ', `4${' '.repeat(49_999)}x`])(
  'a flood of %#. is got through',
  (unit) => {
    const text = unit.repeat(100_000 / unit.length);
    expect(redactCards(text).length).toBeLessThanOrEqual(text.length);
  },
);

test('every usual way of typing a card is found', () => {
  const missed = typedCards(SAMPLES * 2).filter(({ text, middle }) => {
    const redacted = redactCards(text);
    return !redacted.includes('[card …') || redacted.includes(middle);
  });

  expect(missed.slice(0, 10)).toEqual([]);
});

test.each([...everydayNumbers(SAMPLES), ...everydayNumbers(SAMPLES, MORE_KINDS)])(
  'under 0.5%% are taken for cards: %s',
  (kind, sentences) => {
    const share = sentences.filter((text) => redactCards(text) !== text).length / SAMPLES;

    if (process.env.SAMPLES) process.stdout.write(`${kind}: ${(share * 100).toFixed(2)}%\n`);
    expect(share).toBeLessThan(0.005);
  },
);
