#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { shutDownTracing } from '../tracing/provider';
import { addBacktestCommand } from './backtest-command';
import { addChatCommand } from './chat-command';
import { addCheckCommand } from './check-command';
import { addDataCommands } from './data-commands';
import { addDecisionCommands } from './decision-commands';
import { addDevCommand } from './dev-command';
import { addEndingCommands } from './ending-commands';
import { addFixturesCommand } from './fixtures-command';
import { addInitCommand } from './init-command';
import { addNotificationCommands } from './notification-commands';
import { printError } from './print';
import { addReportCommand } from './report-command';
import { addRestoredCommand } from './restored-command';
import { addServeCommand } from './serve-command';
import { addShowCommands } from './show-commands';
import { addSimulateCommand } from './simulate-command';
import { addTokenCommand } from './token-command';
import { addUpgradeCommand } from './upgrade-command';
import { addWorkerCommand } from './worker-command';

const { version, description } = JSON.parse(readFileSync(require.resolve('#package'), 'utf8')) as Record<
  'version' | 'description',
  string
>;

const program = new Command('holdline')
  .description(description)
  .version(version)
  .showHelpAfterError('Add --help to see how it is used.')
  .addHelpText('after', '\nExit codes: 0 done, 1 failed or refused, 3 queued because no worker answered.');

addInitCommand(program);
addDevCommand(program);
addWorkerCommand(program);
addCheckCommand(program);
addRestoredCommand(program);
addServeCommand(program);
addTokenCommand(program);
addChatCommand(program);
addShowCommands(program);
addDecisionCommands(program);
addEndingCommands(program);
addReportCommand(program);
addNotificationCommands(program);
addUpgradeCommand(program);
addDataCommands(program);
addFixturesCommand(program);
addSimulateCommand(program);
addBacktestCommand(program);

// A reader such as `head` may leave early.
process.stdout.on('error', () => process.exit());

void program
  .parseAsync()
  .catch((error: unknown) => {
    printError(error instanceof Error ? error.message : String(error));
    process.exitCode = 1;
  })
  .then(shutDownTracing)
  // An agent module may have left a connection or a timer open.
  .finally(() => process.stdout.write('', () => process.exit()));
