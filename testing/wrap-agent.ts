import type { Agent, Tool } from '../agent';

/** The agent with each of its tools changed, those of its MCP servers too. */
export function mapTools(agent: Agent, change: (tool: Tool) => Tool): Agent {
  return {
    ...agent,
    tools: agent.tools.map(change),
    sources: agent.sources.map(({ open }) => ({
      open: () => open().then((opened) => ({ ...opened, tools: opened.tools.map(change) })),
    })),
  };
}

/** The worker logs this, and a stack trace would look like a fault in a passing test. */
export function simulatedCrash(step: string): Error {
  const message = `A simulated crash after ${step}.`;
  return Object.assign(new Error(message), { stack: message });
}
