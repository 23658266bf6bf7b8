import type Anthropic from '@anthropic-ai/sdk';

export type ContentBlock = Exclude<NonNullable<Anthropic.Beta.BetaToolResultBlockParam['content']>, string>[number];

// A symbol cannot come out of JSON, so data from a backend can never pass for blocks.
const BLOCKS = Symbol.for('holdline.toolContent');

/** Return this from a tool to give Claude images, documents or search results. */
export function toolContent(blocks: ContentBlock[]): unknown {
  return { [BLOCKS]: blocks };
}

export function blocksIn(value: unknown): ContentBlock[] | undefined {
  return (Object(value) as { [BLOCKS]?: ContentBlock[] })[BLOCKS];
}
