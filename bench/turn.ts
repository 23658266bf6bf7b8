// The turn that every contender plays: two model calls and two parallel reads, about 3 kB of transcript.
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

/** As the Messages API takes them. */
export const DEFINITIONS = TOOLS.map(({ name, description }) => ({
  name,
  description,
  input_schema: { type: 'object', properties: { query: { type: 'string' } }, required: ['query'] },
}));

export const HUNG_TOOL = { name: 'hang', description: 'Never answers.', result: new Promise(() => {}) };

export const resultOf = (name) => [...TOOLS, HUNG_TOOL].find((tool) => tool.name === name).result;

/** Undefined if the last message holds results. */
export function textOfLast({ messages }) {
  const { content } = messages.at(-1);
  return typeof content === 'string' ? content : content[0].text;
}

/** Claude's side of it. The message "Call x" gets a call to that tool instead. */
export function respond(request) {
  const text = textOfLast(request);
  if (text === undefined) return { content: [{ type: 'text', text: ANSWER }] };
  const names = /^Call (\w+)/.exec(text)?.slice(1) ?? TOOLS.map(({ name }) => name);
  return {
    content: [
      { type: 'text', text: 'Let me look.' },
      ...names.map((name) => ({ type: 'tool_use', name, input: { query: '1042' } })),
    ],
  };
}
