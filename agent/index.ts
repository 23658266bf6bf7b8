export { defineAgent, type Agent, type AgentOptions } from './define-agent';
export { defineTool, type ToolOptions } from './define-tool';
export type { Approval, Principal, Tool, ToolContext } from './tool';
export { ToolError } from './tool-error';
