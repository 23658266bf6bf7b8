import { z } from 'zod';

const dollars = z.number().nonnegative();

export const priceSchema = z.strictObject({
  input: dollars,
  output: dollars,
  cacheWrite5m: dollars,
  cacheWrite1h: dollars,
  cacheRead: dollars,
  webSearch: dollars.default(0.01),
  longPrompt: z.strictObject({ overTokens: z.int().positive(), factor: z.number().positive() }).optional(),
});

/** US dollars for a million tokens of each kind, and for one web search. */
export type Price = z.output<typeof priceSchema>;

const opus = { input: 4, output: 20, cacheWrite5m: 5, cacheWrite1h: 8, cacheRead: 0.2, webSearch: 0.01 };
// Sonnet's cache reads have been published at both 0.10 and 0.20. The higher one keeps a budget safe.
const sonnet = { input: 2, output: 10, cacheWrite5m: 2.5, cacheWrite1h: 4, cacheRead: 0.2, webSearch: 0.01 };

/** List prices of December 2026, for the models whose prices are all published. */
export const PRICES: Record<string, Price> = {
  'claude-opus-5-6': opus,
  'claude-opus-5-5': opus,
  'claude-sonnet-5-6': sonnet,
  'claude-sonnet-5-5': sonnet,
  'claude-haiku-5-5': {
    input: 0.1,
    output: 0.5,
    cacheWrite5m: 0.125,
    cacheWrite1h: 0.2,
    cacheRead: 0.01,
    webSearch: 0.01,
    longPrompt: { overTokens: 100_000, factor: 5 },
  },
  'claude-haiku-4-5': { input: 1, output: 5, cacheWrite5m: 1.25, cacheWrite1h: 2, cacheRead: 0.1, webSearch: 0.01 },
};
