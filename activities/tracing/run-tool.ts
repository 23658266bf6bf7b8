import type { Tool, ToolContext } from '../../agent/tool';
import { CONVERSATION_ID, endSpan, inSpan } from '../../tracing/spans';

/** Runs a tool in an `execute_tool` span, which holds neither its input nor its result. */
export function runTool(tool: Tool, input: unknown, context: ToolContext): Promise<unknown> {
  const attributes = {
    'gen_ai.operation.name': 'execute_tool',
    'gen_ai.tool.name': tool.name,
    'gen_ai.tool.type': 'function',
    'gen_ai.tool.call.id': context.toolUseId,
    [CONVERSATION_ID]: context.conversationId,
    'holdline.tool.effect': tool.effect,
  };
  return inSpan(`execute_tool ${tool.name}`, { attributes }, (span) => {
    // A tool that ignores its signal may never return.
    if (span) context.abortSignal.addEventListener('abort', () => endSpan(span, 'timeout'));
    return tool.run(input, context);
  });
}
