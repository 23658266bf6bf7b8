import type { MrkdwnElement, PlainTextElement, SectionBlock } from '@slack/web-api';

/** Slack's limit for the text of a section. */
export const SECTION_LENGTH = 3_000;

/** What would not show, or would reorder the text around it. Joiners stay: scripts and emoji need them. */
const HIDDEN = /(?![\n\u200c\u200d])[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu;

/** Slack makes no mention, link, format or emoji from this. */
export const plain = (text: string): PlainTextElement => ({ type: 'plain_text', text, emoji: false });

/** Without `expand`, Slack would fold away the end of what is being approved. */
export const section = (text: string): SectionBlock => ({ type: 'section', text: plain(text), expand: true });

/** So that a name or a reason cannot pass for a line of the card. */
export const oneLine = (text: string) => text.replace(/\s+/g, ' ').trim();

/** Spells out hidden characters, and cuts the result to `length`. */
export function fit(text: string, length = SECTION_LENGTH): { text: string; isCut: boolean } {
  const visible = text.replace(HIDDEN, (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16) ?? ''}}`);
  if (visible.length <= length) return { text: visible, isCut: false };
  return { text: `${visible.slice(0, length - 1).replace(/\p{Cs}$/u, '')}…`, isCut: true };
}

/** A line for each field. Values stay JSON, whose quotes show where a customer's words end. */
export function fieldLines(value: unknown): string {
  const fields = typeof value === 'object' && value && !Array.isArray(value) ? Object.entries(value) : [];
  if (fields.length === 0) return JSON.stringify(value);
  return fields
    .map(([key, field]) => `${/^[\w-]+$/.test(key) ? key : JSON.stringify(key)}: ${JSON.stringify(field)}`)
    .join('\n');
}

/** Slack shows it in the reader's time zone. */
export function timeElement(label: string, at: string): MrkdwnElement {
  const time = new Date(at);
  const date = `<!date^${Math.floor(time.getTime() / 1_000)}^{date_short_pretty} {time}|${time.toUTCString()}>`;
  return { type: 'mrkdwn', text: `${label} ${date}`, verbatim: true };
}
