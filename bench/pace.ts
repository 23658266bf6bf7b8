// A real pace: 200 characters a second, which is about 50 tokens, in 20 deltas.
export const DELTA_MS = 50;

const CLOCK = 1e9;

export const askForStream = (length: number) => `Stream ${length}`;
export const pacedLengthOf = (text = '') => Number(/^Stream (\d+)/.exec(text)?.[1] ?? 0);

/** Ten characters that say when they were sent. */
export const stampedDelta = () => `${String(Date.now() % CLOCK).padStart(9, '0')} `;

/** How many milliseconds ago each delta in this text was sent. */
export function agesIn(text: string): number[] {
  return (text.match(/\d{9}/g) ?? []).map((stamp) => (Date.now() - Number(stamp)) % CLOCK);
}
