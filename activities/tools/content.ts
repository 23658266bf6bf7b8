import type Anthropic from '@anthropic-ai/sdk';
import stringify from 'safe-stable-stringify';
import { cut, isBlank } from '../text';

/** What goes inside a `tool_result`. */
export type Content = NonNullable<Anthropic.Beta.BetaToolResultBlockParam['content']>;

/** Takes big integers and cycles too: a write that has happened must not fail over its result. */
const toJson = stringify.configure({ deterministic: false });

/** Turns what a tool returned into text. However much it looks like a message or a block, it stays text. */
export function toContent(value: unknown, most: number): Content {
  const text = typeof value === 'string' ? value : (toJson(value) ?? '');
  if (isBlank(text)) return 'ok';
  if (text.length <= most) return text.toWellFormed();
  return `${cut(text, most)}\n\n[Cut: only the first ${most} of ${text.length} characters are shown. Ask for less if you need the rest.]`;
}
