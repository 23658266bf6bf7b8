import type Anthropic from '@anthropic-ai/sdk';
import type { Agent } from '../../agent/define-agent';
import type { Scope } from '../../store/schema';
import { readEntry } from '../../store/transcript';

/** The prompt and tools as sent. Claude binds its thinking to them, so a conversation keeps the ones it began with. */
export interface Root {
  system: string;
  tools: Anthropic.Beta.BetaToolUnion[];
}

export function freeze(agent: Agent): Root {
  return { system: agent.system.toWellFormed(), tools: agent.tools.map((tool) => tool.definition) };
}

export async function readRoot(scope: Scope, rootId: string): Promise<Root> {
  return JSON.parse((await readEntry(scope, rootId)).json) as Root;
}
