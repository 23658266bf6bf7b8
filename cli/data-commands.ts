import type { Command } from 'commander';
import { OPERATOR } from './decision-commands';
import { print, printJson } from './print';
import { withClient } from './with-client';

interface EraseOptions {
  principal?: string;
  tenant?: string | false;
  by: string;
  json?: boolean;
}

export function addDataCommands(program: Command): void {
  program
    .command('export')
    .description('print all that the store holds of a conversation, as JSON')
    .argument('<conversation>', 'its id')
    .action((id: string) => withClient(async (client) => printJson(await client.conversation(id).export())));

  program
    .command('erase')
    .description('remove a conversation from the store and from Temporal, for good')
    .argument('[conversation]', 'its id')
    .option('--principal <id>', "instead, remove all of this customer's conversations")
    .option('--tenant <name>', "the customer's tenant")
    .option('--no-tenant', 'the customer who has none, where a tenant has one with the same id')
    .option('--by <name>', 'for the audit record', OPERATOR)
    .option('--json', 'print JSON')
    .action((conversationId: string | undefined, options: EraseOptions) =>
      withClient(async (client) => {
        const tenant = options.tenant === false ? null : options.tenant;
        const erasure = { conversationId, principalId: options.principal, tenant, by: options.by };
        const erased = await client.erase(erasure as Parameters<typeof client.erase>[0]);
        if (options.json) printJson({ erased });
        else print(erased.map((id) => `Erased ${id}`).join('\n') || 'There was nothing to erase.');
      }),
    );
}
