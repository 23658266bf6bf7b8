import { language, translatedName } from './words';

const relative = new Intl.RelativeTimeFormat('en');
const UNITS = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
] as const;

/** For the desk, and so in English: "5 minutes ago" or "in 3 days". */
export function fromNow(time: string): string {
  const distance = Date.parse(time) - Date.now();
  const unit = UNITS.find(([, length]) => Math.abs(distance) >= length);
  return unit
    ? relative.format(Math.round(distance / unit[1]), unit[0])
    : distance > 5_000
      ? 'in a moment'
      : 'just now';
}

export function timeOf(time: string): string {
  return new Date(time).toLocaleString(language(), { dateStyle: 'medium', timeStyle: 'short' });
}

/** Leaves out the date if it is today's. */
export function shortTimeOf(time: string): string {
  const date = new Date(time);
  const isToday = date.toDateString() === new Date().toDateString();
  return isToday ? date.toLocaleTimeString(language(), { timeStyle: 'short' }) : timeOf(time);
}

export function fileSize(bytes: number): string {
  const [size, unit] = bytes < 1_000_000 ? [Math.ceil(bytes / 1_000), 'kilobyte'] : [bytes / 1_000_000, 'megabyte'];
  return size.toLocaleString(language(), { style: 'unit', unit, maximumFractionDigits: 1 });
}

/** `refund_order` as "Refund order", unless the site has a name for it. */
export function inWords(name: string): string {
  return translatedName(name) ?? name.replace(/[_-]/g, ' ').replace(/^./, (first) => first.toUpperCase());
}
