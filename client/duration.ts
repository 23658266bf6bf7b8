import ms from 'ms';

/** Reads a time such as "8 hours". Gives nothing for a number without its unit. */
export function millisecondsIn(text: string): number | undefined {
  return /[a-z]$/i.test(text.trim()) ? ms(text.trim() as ms.StringValue) : undefined;
}

/** Also gives nothing for less than a second. */
export function secondsIn(text: string): number | undefined {
  const seconds = Math.floor((millisecondsIn(text) ?? 0) / 1_000);
  return seconds > 0 && Number.isSafeInteger(seconds) ? seconds : undefined;
}
