import { useEffect, useState } from 'preact/hooks';
import { timeOf } from '../format';

const UNITS = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
] as const;

/** Such as "20 minutes". The desk is in English. */
export function lengthOf(milliseconds: number): string {
  const found = UNITS.find(([unit, length]) => milliseconds >= (unit === 'minute' ? length : 2 * length));
  if (!found) return 'under a minute';
  const [unit, length] = found;
  return Math.round(milliseconds / length).toLocaleString('en', { style: 'unit', unit, unitDisplay: 'long' });
}

export const until = (time: string) => Date.parse(time) - Date.now();

/** "5 minutes ago" or "in 3 days". */
export function fromNow(time: string): string {
  const distance = until(time);
  if (Math.abs(distance) < 60_000) return distance > 5_000 ? 'in a moment' : 'just now';
  return distance > 0 ? `in ${lengthOf(distance)}` : `${lengthOf(-distance)} ago`;
}

/** How far off a time is, with the exact time under the pointer. */
export function When({ at, ...rest }: { at: string; class?: string }) {
  return (
    <time {...rest} dateTime={at} title={timeOf(at)}>
      {fromNow(at)}
    </time>
  );
}

export const toTheSecond = (time: string) =>
  new Date(time).toLocaleString('en', { dateStyle: 'medium', timeStyle: 'medium' });

/** Renders again as time passes. */
export function useNow(everyMs: number): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return now;
}
