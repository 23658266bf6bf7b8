#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { addChatCommand } from './chat-command';
import { addDecisionCommands } from './decision-commands';
import { printError } from './print';
import { addRunCommands } from './run-commands';
import { addShowCommands } from './show-commands';

const { version, description } = JSON.parse(readFileSync(require.resolve('#package'), 'utf8')) as Record<
  'version' | 'description',
  string
>;

const program = new Command('holdline')
  .description(description)
  .version(version)
  .showHelpAfterError('Add --help to see how it is used.')
  .addHelpText('after', '\nExit codes: 0 done, 1 failed or refused, 3 queued because no worker answered.');

addRunCommands(program);
addChatCommand(program);
addShowCommands(program);
addDecisionCommands(program);

// A reader such as `head` may leave early.
process.stdout.on('error', () => process.exit());

program
  .parseAsync()
  .catch((error: unknown) => {
    printError(error instanceof Error ? error.message : String(error));
    process.exitCode = 1;
  })
  // An agent module may have left a connection or a timer open.
  .finally(() => process.stdout.write('', () => process.exit()));
