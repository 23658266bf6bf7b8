import type Anthropic from '@anthropic-ai/sdk';
import { definitionsOf, WAIT_TOOL } from '../../agent/check-tool-set';
import type { Agent } from '../../agent/define-agent';
import type { Scope } from '../../store/schema';
import { readEntry } from '../../store/transcript';
import type { Block } from './messages';

/** The prompt and tools as sent. Claude binds its thinking to them, so a conversation keeps the ones it began with. */
export interface Root {
  system: string;
  tools: Anthropic.Beta.BetaToolUnion[];
}

/** On an upgrade, the API still wants the old definitions that the transcript's `blocks` refer to. */
export function freeze(agent: Agent, old?: { root: Root; blocks: Block[] }): Root {
  const tools = definitionsOf(agent);
  const needed = namesNeededBy(old?.blocks ?? []);
  for (const tool of tools) if ('name' in tool) needed.delete(tool.name);
  const kept = old?.root.tools.filter((tool) => 'name' in tool && needed.has(tool.name)) ?? [];
  return { system: agent.system.toWellFormed(), tools: [...tools, ...kept] };
}

function namesNeededBy(blocks: Block[]): Set<string> {
  const running = blocks.flatMap((block) =>
    block.type === 'tool_result' && block.status === 'running' ? [block.tool_use_id] : [],
  );
  const leftRunning = blocks.flatMap((block) =>
    block.type === 'tool_use' && running.includes(block.id) ? [block.name, WAIT_TOOL.name] : [],
  );
  const found = blocks.flatMap((block) =>
    block.type === 'tool_search_tool_result' && 'tool_references' in block.content ? block.content.tool_references : [],
  );
  return new Set([...leftRunning, ...found.map(({ tool_name }) => tool_name)]);
}

export async function readRoot(scope: Scope, rootId: string): Promise<Root> {
  return JSON.parse((await readEntry(scope, rootId)).json) as Root;
}
