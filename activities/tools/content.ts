import type Anthropic from '@anthropic-ai/sdk';
import stringify from 'safe-stable-stringify';
import { blocksIn, type ContentBlock } from '../../agent/tool-content';
import { cut, isBlank } from '../text';

/** What goes inside a `tool_result`. */
export type Content = NonNullable<Anthropic.Beta.BetaToolResultBlockParam['content']>;

/** Takes big integers and cycles too: a write that has happened must not fail over its result. */
const toJson = stringify.configure({ deterministic: false });

/** The API takes no larger image, and a few larger documents would fill a request. */
const MAX_MEDIA_LENGTH = 5_000_000;

/**
 * Turns what a tool returned into a result of at most `most` characters of text. Unless it comes from `toolContent`,
 * it stays text, however much it looks like a message or a block.
 */
export function toContent(value: unknown, most: number): Content {
  const blocks = blocksIn(value);
  if (blocks) return fitBlocks(blocks, most);
  const text = typeof value === 'string' ? value : (toJson(value) ?? '');
  return isBlank(text) ? 'ok' : fit(text, most);
}

function fit(text: string, most: number): string {
  if (text.length <= most) return text.toWellFormed();
  return `${cut(text, most)}\n\n[Cut: only the first ${most} of ${text.length} characters are shown. Ask for less if you need the rest.]`;
}

function fitBlocks(blocks: ContentBlock[], most: number): Content {
  const room = { text: most, media: MAX_MEDIA_LENGTH };
  const kept: ContentBlock[] = [];
  let leftOut = 0;
  for (const block of blocks) {
    if (block.type === 'text') {
      if (isBlank(block.text)) continue;
      if (room.text > 0) kept.push({ type: 'text', text: fit(block.text, room.text) });
      else leftOut++;
      room.text -= block.text.length;
      continue;
    }
    const json = toJson(block, (_key, part: unknown) => (typeof part === 'string' ? part.toWellFormed() : part)) ?? '';
    const kind =
      (block.type === 'image' || block.type === 'document') && block.source.type === 'base64' ? 'media' : 'text';
    if (json.length > room[kind]) {
      leftOut++;
      continue;
    }
    room[kind] -= json.length;
    // Holdline places the cache markers, of which a request may have four.
    const { cache_control, ...copy } = JSON.parse(json) as ContentBlock;
    kept.push(copy);
  }
  if (leftOut > 0)
    kept.push({ type: 'text', text: `[Cut: the result was too large, and ${leftOut} of its parts are left out.]` });
  return kept.length > 0 ? kept : 'ok';
}
