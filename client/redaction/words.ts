/* The words by which people say what a number is. Each pattern is for text in lower case. */

/** In a script with spaces, a word must not be part of a longer one. */
const words = (whole: string, anywhere: string) => `(?:(?<![a-zà-ž])(?:${whole})(?![a-zà-ž])|${anywhere})`;

const CARD = words(
  'cards?|cardnumber|(?:credit|debit|master|hiper)card|cc|ccn|pan|credit|debit|visa|mc|amex|american express|diners|' +
    'jcb|maestro|union ?pay|rupay|mir|elo|troy|verve|uatp|cb|cartes?|carta|cart[aã]o|cardul|tarjeta|kart[aąęyuı]?|' +
    'kart[ıi]m|kortti|thẻ|kad',
  'karte|kaart|kortn|kortet|kártya|карт|κάρτ|כרטיס|بطاق|کارت|کارڈ|कार्ड|কার্ড|บัตร|カード|クレカ|卡|银联|카드',
);

/** A card that is not a bank's. */
const OTHER_CARD = new RegExp(
  '(?:gift|loyalty|rewards?|club|store|member(?:ship)?|bonus|sim|id)[ _-]?card|(?:geschenk|gutschein|kunden|sim-)karte|' +
    'cadeaukaart|carte (?:cadeau|de fidélité|sim)|(?:tarjeta|carta) (?:de )?regalo|cartão[ -]presente|hediye kart|' +
    'подарочн\\S+ карт|ギフトカード|ポイントカード|礼品卡|会员卡',
  'g',
);

const OTHER_NUMBER = words(
  'orders?|tracking|parcel|package|shipment|waybill|invoice|receipt|ticket|booking|ref|reference|transaction|' +
    'serial|imei|imeisv|ean|gtin|barcode|sku|voucher|coupon|loyalty|membership|policy|id|' +
    '(?:bestell|auftrags|sendungs|paket|rechnungs|serien|order|factuur)(?:nummer|nr)|' +
    '(?:n[uú]m[eé]ro|n°|no) d[eio] (?:commande|suivi|facture|pedido|seguimiento|factura|rastreio)|' +
    "numero d'ordine|(?:sipariş|takip) (?:no|numaras[ıi]|numaram)",
  'номер заказа|трек-номер|رقم الطلب|注文番号|追跡番号|单号|身份证号?|订单编号|訂單編號|주문번호|송장번호',
);

const LINKING = String.raw`(?:[ \t:#=_"'*(-]|number|no\.?|nr\.?|id|code|is|ist|lautet|est|es|é|是|は|는)*`;
const ENDS_IN_OTHER_NUMBER = new RegExp(`${OTHER_NUMBER}${LINKING}$`);
/** As in "Use this card for the order: …", where the number need not be the order's. */
const ENDS_LOOSELY = /(?:(?<!number|no|nr|id|#)(?::| is| -)|card id)\s*$/;
const ENDS_IN_OTHER_CARD = new RegExp(`(?:${OTHER_CARD.source})${LINKING}$`);
const CARD_WORD = new RegExp(CARD);
const PAYING = new RegExp(words('pay|paid|payment|charged?|bill', CARD));
const CARD_DETAIL = new RegExp(
  String.raw`^[\s\p{P}|]*(?:with |and )?` +
    words(
      'exp|expiry|expires|expiration|valid thru|cv[vcn]2?|csc|security code|gültig bis',
      '有效期|有効期限|유효기간',
    ),
  'u',
);
/** Where a script has no spaces, three characters count as a word. */
const WORD = /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}]{1,3}|[\p{L}\p{M}]+|\p{N}+/gu;
const MOST_WORDS_BETWEEN = 3;

/** What the last few words of the text call the number that follows them. */
export function nameAtEnd(text: string): 'card' | 'other card' | 'other number' | undefined {
  const lower = text.toLowerCase();
  if (ENDS_IN_OTHER_NUMBER.test(lower) && !(ENDS_LOOSELY.test(lower) && speaksOfPaying(lower))) return 'other number';
  if (ENDS_IN_OTHER_CARD.test(lower)) return 'other card';
  return endsSoonAfterCardWord(lower.replace(OTHER_CARD, ' ')) ? 'card' : undefined;
}

export function hasCardWord(text: string): boolean {
  return CARD_WORD.test(text.toLowerCase().replace(OTHER_CARD, ' '));
}

/** In its last sentence. */
export function speaksOfPaying(text: string): boolean {
  return PAYING.test(text.toLowerCase().replace(/^.*[.!?]\s/s, ''));
}

/** Such as "exp" or "CVC". */
export function startsWithCardDetail(text: string): boolean {
  return CARD_DETAIL.test(text.toLowerCase());
}

function endsSoonAfterCardWord(text: string): boolean {
  const [, ...following] = text.split(CARD_WORD);
  const rest = following.at(-1)?.replace(/^[a-zа-я]+/, '');
  return rest !== undefined && (rest.match(WORD) ?? []).length <= MOST_WORDS_BETWEEN;
}
