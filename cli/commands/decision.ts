import { InvalidArgumentError, Option, type Command } from 'commander';
import type { Conversation, Decision, Pending, Ruling } from '../../client';
import { explain } from '../../client/explain-verdict';
import { print, printError, printJson } from '../print';
import { withClient } from '../with-client';

interface Common {
  by: string;
  note?: string;
  json?: boolean;
}

export const OPERATOR = process.env.USER || 'operator';

export function addDecisionCommands(program: Command): void {
  const command = (name: string, description: string) =>
    program
      .command(name)
      .description(description)
      .argument('<call>', 'the tool_use id that "holdline approvals" shows')
      .option('--by <name>', 'who decides', OPERATOR)
      .option('--note <text>', 'for staff only')
      .option('--json', 'print JSON');

  const decide =
    (decision: Decision['decision']) =>
    (
      toolUseId: string,
      { json, ifVersion, ...rest }: Common & Pick<Decision, 'reason' | 'input'> & { ifVersion?: number },
    ) =>
      rule(toolUseId, json, (chat) =>
        chat.decide({ toolUseId, decision, version: ifVersion, operator: true, ...rest }),
      );

  command('approve', 'let a waiting call run')
    .option('--reason <text>', 'Claude reads it, and the customer may be told it')
    .option('--input <json>', 'run it with this input instead', parseJson)
    .option('--if-version <number>', 'the version that you were shown. A request that has changed needs it', Number)
    .action(decide('approve'));

  command('reject', 'turn a waiting call down')
    .option('--reason <text>', 'Claude reads it, and the customer may be told it')
    .action(decide('reject'));

  command('resolve', 'say whether a write with an unknown outcome happened')
    .addOption(new Option('--happened <answer>').choices(['yes', 'no']).makeOptionMandatory())
    .action((toolUseId: string, { json, happened, ...rest }: Common & { happened: string }) =>
      rule(toolUseId, json, (chat) => chat.resolve({ toolUseId, happened: happened === 'yes', ...rest })),
    );
}

function rule(
  toolUseId: string,
  json: boolean | undefined,
  act: (chat: Conversation) => Promise<Ruling>,
): Promise<void> {
  return withClient(async (client) => {
    const [item] = await client.approvals({ toolUseId });
    const ruling: Ruling = item ? await act(client.conversation(item.conversationId)) : { verdict: 'unknown_call' };
    printRuling(ruling, json, item);
  });
}

export function printRuling(ruling: Ruling, json: boolean | undefined, item?: Pending): void {
  process.exitCode = { accepted: 0, queued: 3 }[ruling.verdict as string] ?? 1;
  if (json) printJson(ruling);
  else (process.exitCode === 1 ? printError : print)(explain(ruling, item));
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new InvalidArgumentError('It is not JSON.');
  }
}
