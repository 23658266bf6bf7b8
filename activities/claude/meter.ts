import type Anthropic from '@anthropic-ai/sdk';
import type { Price } from '../../agent/prices';
import type { Usage } from '../../contract/budgets';

type Counts = Pick<
  Anthropic.Beta.BetaUsage,
  'input_tokens' | 'output_tokens' | 'cache_creation' | 'cache_creation_input_tokens' | 'cache_read_input_tokens'
>;

/** Counts and prices one response. */
export function meter(usage: Anthropic.Beta.BetaUsage, price: Price | undefined): Usage {
  // A compaction's tokens are billed, but left out of the top-level counts.
  const parts: Counts[] = [usage, ...(usage.iterations ?? []).filter(({ type }) => type === 'compaction')];
  const sum = (count: (part: Counts) => number | null) => parts.reduce((total, part) => total + (count(part) ?? 0), 0);
  const webSearches = usage.server_tool_use?.web_search_requests ?? 0;
  return {
    inputTokens: sum((part) => part.input_tokens),
    outputTokens: sum((part) => part.output_tokens),
    cacheWriteTokens: sum((part) => part.cache_creation_input_tokens),
    cacheReadTokens: sum((part) => part.cache_read_input_tokens),
    webSearches,
    usd: price ? sum((part) => cost(part, price)) + webSearches * price.webSearch : 0,
  };
}

function cost(counts: Counts, price: Price): number {
  const written = counts.cache_creation_input_tokens ?? 0;
  const writtenForAnHour = counts.cache_creation?.ephemeral_1h_input_tokens ?? 0;
  const read = counts.cache_read_input_tokens ?? 0;
  const isLong = price.longPrompt && counts.input_tokens + written + read > price.longPrompt.overTokens;
  const millionths =
    counts.input_tokens * price.input +
    counts.output_tokens * price.output +
    (written - writtenForAnHour) * price.cacheWrite5m +
    writtenForAnHour * price.cacheWrite1h +
    read * price.cacheRead;
  return (millionths / 1e6) * (isLong ? (price.longPrompt?.factor ?? 1) : 1);
}
