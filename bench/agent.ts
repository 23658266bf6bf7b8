import { z } from 'zod';
import { defineAgent, defineTool } from '../dist/agent';
import { MODEL, SYSTEM, TOOLS } from './turn';

export const benchTool = (options) =>
  defineTool({ description: 'Acts.', input: z.object({ query: z.string() }), ...options });

export function benchAgent({ tools = [], ...options } = {}) {
  const reads = TOOLS.map(({ result, ...tool }) => benchTool({ ...tool, effect: 'read', run: () => result }));
  return defineAgent({ name: 'bench', model: MODEL, system: SYSTEM, tools: [...reads, ...tools], ...options });
}
