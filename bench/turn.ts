// The turn that every benchmark plays: two model calls and two parallel reads, about 3 kB of transcript.
import { defineAgent, defineTool, type AgentOptions } from 'holdline';
import { reply, toolUse, type Responder } from 'holdline/testing';
import { z } from 'zod';

export const MODEL = 'claude-sonnet-5-6';
export const SYSTEM = 'You help the customers of a bookstore.';
export const QUESTION = 'Where is order 1042, and do you have a dragon book under 350 TRY?';
export const ANSWER = 'Order 1042 has shipped, and we have two dragon books within that price. '.repeat(5);

export const TOOLS = [
  { name: 'get_order', description: 'Looks up an order.', result: 'Shipped on Monday by courier. '.repeat(15) },
  {
    name: 'search_books',
    description: 'Searches the catalogue.',
    result: 'The Hobbit, by Tolkien, 320 TRY. '.repeat(45),
  },
];

export const respond: Responder = ({ messages }) => {
  const { content = '' } = messages.at(-1) ?? {};
  const hasResults = typeof content !== 'string' && content.some(({ type }) => type === 'tool_result');
  return hasResults ? reply(ANSWER) : reply(...TOOLS.map(({ name }) => toolUse(name, { query: '1042' })));
};

export function benchAgent(options: Partial<AgentOptions> = {}) {
  const tools = TOOLS.map(({ result, ...tool }) =>
    defineTool({ ...tool, input: z.object({ query: z.string() }), effect: 'read', run: () => result }),
  );
  return defineAgent({ name: 'bench', model: MODEL, system: SYSTEM, tools, ...options });
}
