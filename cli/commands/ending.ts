import { Argument, Option, type Command } from 'commander';
import { ENDINGS, SCORES, type Ending } from '../../contract/endings';
import { OPERATOR, printRuling } from './decision';
import { withClient } from '../with-client';

export function addEndingCommands(program: Command): void {
  program
    .command('close')
    .description('end a conversation for good, and record how it went. Its waiting requests are dropped')
    .argument('<conversation>', 'its id')
    .addOption(new Option('--outcome <outcome>').choices(ENDINGS).makeOptionMandatory())
    .option('--by <name>', 'who closes it', OPERATOR)
    .option('--note <text>', 'for staff only')
    .option('--json', 'print JSON')
    .action((id: string, { json, ...closing }: { outcome: Ending; by: string; note?: string; json?: boolean }) =>
      withClient(async (client) => printRuling(await client.conversation(id).close(closing), json)),
    );

  program
    .command('rate')
    .description("record the customer's score for a conversation")
    .argument('<conversation>', 'its id')
    .addArgument(new Argument('<score>', '5 is best').choices(SCORES.map(String)))
    .option('--comment <text>', "the customer's words")
    .option('--json', 'print JSON')
    .action((id: string, score: string, { json, comment }: { comment?: string; json?: boolean }) =>
      withClient(async (client) =>
        printRuling(await client.conversation(id).rate({ score: Number(score), comment }), json),
      ),
    );
}
