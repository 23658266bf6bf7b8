export { adoptTool } from './adopt-tool';
export { defineAgent, type Agent, type AgentOptions, type Notification } from './define-agent';
export { defineAnthropicTool } from './define-anthropic-tool';
export { defineTool } from './define-tool';
export { mcpTools } from './mcp/mcp-tools';
export type { Principal, Tool, ToolContext } from './tool';
export { toolContent } from './tool-content';
export { ToolError } from './tool-error';
