import type Anthropic from '@anthropic-ai/sdk';
import type { Fixture } from './fake-claude/fixture';

/** Claude's replies in a transcript, for the fake to play again. */
export function fixturesOf(transcript: Anthropic.Beta.BetaMessageParam[]): Fixture[] {
  return transcript.flatMap(({ role, content }, index) => {
    if (role !== 'assistant' || typeof content === 'string') return [];
    // Thinking is bound to the real conversation, and the fake adds its own.
    const said = content.filter(({ type }) => !type.endsWith('thinking'));
    return {
      content: said.map((block) => ({ ...block })),
      ...(transcript[index + 1]?.role === 'assistant' && { stop_reason: 'pause_turn' }),
    };
  });
}
