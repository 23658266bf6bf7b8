import { mcpContent, type MCPCallToolResultLike } from '@anthropic-ai/sdk/helpers/beta/mcp';
import { toolContent, type ContentBlock } from '../tool-content';
import { ToolError } from '../tool-error';

/** What an MCP tool returned, as a tool's `run` would return or throw it. */
export function fromMcpResult({ content, structuredContent, isError }: MCPCallToolResultLike): unknown {
  if (isError) throw new ToolError(content.flatMap((part) => (part.type === 'text' ? [part.text] : [])).join('\n'));
  return content.length > 0 ? toolContent(content.map(toBlock)) : structuredContent;
}

function toBlock(part: MCPCallToolResultLike['content'][number]): ContentBlock {
  if (part.type === 'resource_link') return { type: 'text', text: `${part.name}: ${part.uri}` };
  try {
    return mcpContent(part);
  } catch {
    // The tool has run, so its call must not fail over this.
    return { type: 'text', text: `[Left out: ${part.type} content of a kind that cannot be shown.]` };
  }
}
