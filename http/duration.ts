import ms from 'ms';

/** Reads a time such as "8 hours". Gives nothing for less than a second, or for a number without its unit. */
export function secondsIn(text: string): number | undefined {
  const seconds = /[a-z]$/i.test(text) ? Math.floor(ms(text as ms.StringValue) / 1_000) : 0;
  return seconds > 0 && Number.isSafeInteger(seconds) ? seconds : undefined;
}
