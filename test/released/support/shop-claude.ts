import { reply, startFakeClaude, toolUse, type Responder } from 'holdline/testing';

/**
 * Calls a tool when told "Please refund 7", repeats each result that it reads, and otherwise repeats the message.
 * Its answer to "Take your time" begins, and never ends.
 */
const respond: Responder = ({ messages }) => {
  const { content } = messages.at(-1);
  const blocks = typeof content === 'string' ? [{ type: 'text', text: content }] : content;
  const text = blocks.findLast(({ type }) => type === 'text')?.text;
  const [, tool, order] = /^Please (\w+) (\S+)$/.exec(text ?? '') ?? [];
  if (tool) return reply(toolUse(tool, tool === 'lookup' ? { order } : { order, amount: 40 }));
  if (text === 'Take your time') return { ...reply('Let me think.'), hold: new Promise(() => undefined) };
  if (text) return reply(`You said: ${text}`);
  return reply(blocks.map(({ is_error, content }) => `${is_error ? 'Not done' : 'Done'}: ${content}`).join('\n'));
};

export const startShopClaude = () => startFakeClaude({ respond });
