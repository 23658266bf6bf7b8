import { z } from 'zod';
import { defineAgent, defineTool } from '../dist/agent';
import { MODEL, SYSTEM, TOOLS } from './turn';

export const READS = TOOLS.map(({ result, ...tool }) =>
  defineTool({ ...tool, input: z.object({ query: z.string() }), effect: 'read', run: () => result }),
);

export const benchAgent = (options = {}) =>
  defineAgent({ name: 'bench', model: MODEL, system: SYSTEM, tools: READS, ...options });
