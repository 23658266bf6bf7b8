export type Reading<Value> = { value: Value } | { problem: string };

const DECIMAL = /^-?(\d+\.?\d*|\.\d+)$/;
/** A thousand in Istanbul, and one in London. */
const GROUPED_OR_DECIMAL = /^-?[1-9]\d{0,2}\.\d{3}$/;
const EXACT_DIGITS = 15;
const STRING_OR_NUMBER = /"(?:\\.|[^"\\])*"|-?\d[\d.eE+-]*/g;

/** Takes only what can mean one number, wherever the person who typed it comes from. */
export function readNumber(typed: string, isWhole = false): Reading<number> {
  const text = typed.trim();
  if (!text) return { problem: 'Enter a number.' };
  if (!DECIMAL.test(text)) return { problem: `"${text}" is not a plain number. Write it like 1200 or 12.5.` };

  const value = Number(text);
  if (GROUPED_OR_DECIMAL.test(text)) {
    const small = text.endsWith('0') ? value : `${text}0`;
    return { problem: `"${text}" can be read in two ways. Write ${text.replace('.', '')} or ${small}.` };
  }
  if (String(value) !== text && text.replace(/^[-0.]+|\./g, '').length > EXACT_DIGITS)
    return { problem: `"${text}" has too many digits to be kept exactly.` };
  return isWhole && !Number.isInteger(value) ? { problem: 'Enter a whole number.' } : { value };
}

/** Its numbers are held to the same rule, unless JSON itself would have written them so. */
export function readJson(text: string): Reading<unknown> {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    return { problem: 'This is not valid JSON. Put text in double quotes, and write numbers like 12.5.' };
  }
  const doubtful = (text.match(STRING_OR_NUMBER) ?? [])
    .filter((token) => !token.startsWith('"') && String(Number(token)) !== token)
    .map((token) => readNumber(token));
  return doubtful.find((reading) => 'problem' in reading) ?? { value };
}
