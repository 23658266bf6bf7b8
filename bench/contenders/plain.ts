// The floor: the SDK in a loop, with the transcript in memory.
import Anthropic from '@anthropic-ai/sdk';
import { DEFINITIONS, MODEL, resultOf, SYSTEM } from '../turn';

export function setUp() {
  const claude = new Anthropic();
  const transcripts = new Map();
  return {
    start: (id) => void transcripts.set(id, []),
    async turn(id, text, onText) {
      const messages = transcripts.get(id);
      for (let content = text; ;) {
        messages.push({ role: 'user', content });
        const request = { model: MODEL, max_tokens: 8_192, system: SYSTEM, tools: DEFINITIONS, messages };
        const reply = await claude.messages.stream(request).on('text', onText).finalMessage();
        messages.push({ role: 'assistant', content: reply.content });
        if (reply.stop_reason !== 'tool_use') return reply.content[0].text;
        content = reply.content
          .filter(({ type }) => type === 'tool_use')
          .map(({ id, name }) => ({ type: 'tool_result', tool_use_id: id, content: resultOf(name) }));
      }
    },
  };
}
