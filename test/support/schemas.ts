import { adoptTool, defineTool } from 'holdline';
import { jsonInput } from '../../agent/json-input';
import { checkTools } from '../../testing/fake-claude/check-tools';
import { parseRequest } from '../../testing/fake-claude/request';

export const object = (properties, more = {}) => ({ type: 'object', properties, ...more });

/** Throws what the fake Claude would answer to a request with this tool. */
export function offer(definition) {
  const request = { model: 'claude-sonnet-5-6', max_tokens: 9, messages: [{ role: 'user', content: 'Hi' }] };
  checkTools(parseRequest(JSON.stringify({ ...request, tools: [definition] })));
}

/** The three ways in which a schema comes. */
export const zodTool = (input, options = {}) =>
  defineTool({ name: 'refund', description: 'Refunds.', input, effect: 'read', run() {}, ...options });
export const adopted = (input_schema, fields = {}) =>
  adoptTool({ name: 'refund', input_schema, parse: (input) => input, run: () => '', ...fields }, { effect: 'read' });
export const fromServer = async (schema, fields = {}) => jsonInput({ name: 'refund', ...fields }, schema);

/** Whether a tool takes an input. Any failure but a refusal that Claude may read is thrown on. */
export async function takes(tool, input) {
  try {
    await tool.parse(input);
    return true;
  } catch (error) {
    if (error.name !== 'ToolError') throw error;
    return false;
  }
}
