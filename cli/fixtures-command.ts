import { writeFileSync } from 'node:fs';
import type Anthropic from '@anthropic-ai/sdk';
import { historyToJSON } from '@temporalio/common/lib/proto-utils';
import type { Command } from 'commander';
import { resolveSettings } from '../client/settings';
import { Workflows } from '../client/workflows';
import { printJson } from './print';
import { withClient } from './with-client';

export function addFixturesCommand(program: Command): void {
  program
    .command('fixtures')
    .description("print Claude's replies in a conversation as fixtures for holdline/testing")
    .argument('<conversation>', 'its id')
    .option('--history <file>', "also save its newest run's Temporal history, for replay")
    .action((id: string, { history }: { history?: string }) =>
      withClient(async (client) => {
        const { transcript, workflowId } = await client.conversation(id).export();
        if (history) writeFileSync(history, await historyOf(workflowId));
        printJson(fixturesOf(transcript));
      }),
    );
}

function fixturesOf(transcript: Anthropic.Beta.BetaMessageParam[]): object[] {
  return transcript.flatMap(({ role, content }, index) => {
    if (role !== 'assistant' || typeof content === 'string') return [];
    // Thinking is bound to the real conversation, and the fake adds its own.
    const said = content.filter(({ type }) => !type.endsWith('thinking'));
    return { content: said, ...(transcript[index + 1]?.role === 'assistant' && { stop_reason: 'pause_turn' }) };
  });
}

async function historyOf(workflowId: string): Promise<string> {
  const workflows = new Workflows(resolveSettings({}));
  try {
    await workflows.ping();
    return historyToJSON(await workflows.temporal.workflow.getHandle(workflowId).fetchHistory());
  } finally {
    await workflows.close();
  }
}
