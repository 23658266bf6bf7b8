/* How figures read, in the terminal and on pages alike. */

/** Rounded down, so that 100% is all. */
export const share = (part: number, whole: number) => (whole > 0 ? `${Math.floor((part * 100) / whole)}%` : '');

export function dollars(usd: number): string {
  const maximumFractionDigits = usd < 1 ? 4 : 2;
  return usd.toLocaleString('en', { style: 'currency', currency: 'USD', maximumFractionDigits });
}

export function timeTaken(seconds: number): string {
  if (seconds < 120) return `${seconds} s`;
  if (seconds < 7_200) return `${Math.ceil(seconds / 60)} min`;
  return `${Math.ceil(seconds / 360) / 10} h`;
}
