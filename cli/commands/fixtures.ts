import { writeFileSync } from 'node:fs';
import { historyToJSON } from '@temporalio/common/lib/proto-utils';
import type { Command } from 'commander';
import { isOwnRun } from '../../client/temporal/own-run';
import { resolveSettings } from '../../client/settings';
import { Workflows } from '../../client/temporal/workflows';
import { ownRunOf, readConversation } from '../../store/conversations/conversations';
import { Store } from '../../store/store';
import { fixturesOf } from '../../testing/fixtures-of';
import { printJson } from '../print';
import { withClient } from '../with-client';

export function addFixturesCommand(program: Command): void {
  program
    .command('fixtures')
    .description("print Claude's replies in a conversation as fixtures for holdline/testing")
    .argument('<conversation>', 'its id')
    .option('--history <file>', "also save its newest run's Temporal history, for replay")
    .action((id: string, { history }: { history?: string }) =>
      withClient(async (client) => {
        const { transcript } = await client.conversation(id).export();
        if (history) writeFileSync(history, await historyOf(id));
        printJson(fixturesOf(transcript));
      }),
    );
}

async function historyOf(id: string): Promise<string> {
  const settings = resolveSettings({});
  const store = await Store.open(settings.databaseUrl);
  const row = await readConversation(store.scope(id)).finally(() => store.close());
  const workflows = new Workflows(settings);
  try {
    const newest = await workflows.describe(id);
    const runId = newest && (await isOwnRun(workflows, newest, ownRunOf(row))) ? newest.runId : ownRunOf(row);
    const history = runId && (await workflows.history(id, runId));
    if (!history) throw new Error(`Temporal no longer has a run of conversation ${id}. Leave out --history.`);
    return historyToJSON(history);
  } finally {
    await workflows.close();
  }
}
