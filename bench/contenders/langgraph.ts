import { join } from 'node:path';
import { ChatAnthropic } from '@langchain/anthropic';
import { SqliteSaver } from '@langchain/langgraph-checkpoint-sqlite';
import { createAgent, tool } from 'langchain';
import { z } from 'zod';
import { sqliteBytes } from '../sizes';
import { MODEL, QUESTION, SYSTEM, TOOLS } from '../turn';

export function setUp({ folder }) {
  const path = join(folder, 'langgraph.db');
  const agent = createAgent({
    model: new ChatAnthropic({ model: MODEL, maxTokens: 8_192 }),
    systemPrompt: SYSTEM,
    tools: TOOLS.map(({ result, ...fields }) =>
      tool(() => result, { ...fields, schema: z.object({ query: z.string() }) }),
    ),
    checkpointer: SqliteSaver.fromConnString(path),
  });
  return {
    bytes: () => sqliteBytes(path),
    async turn(thread_id) {
      const { messages } = await agent.invoke(
        { messages: [{ role: 'user', content: QUESTION }] },
        { configurable: { thread_id } },
      );
      return messages.at(-1).text;
    },
  };
}
