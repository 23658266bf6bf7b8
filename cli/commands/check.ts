import type { Command } from 'commander';
import type { Agent } from '../../agent';
import { oneLine } from '../../client/describe-event';
import { createLogger, installLogging } from '../logging';
import { print, printJson } from '../print';
import { MODULE } from './worker';

interface Options {
  json?: boolean;
  request?: boolean;
  conversations: boolean;
}

export function addCheckCommand(program: Command): void {
  program
    .command('check')
    .description('before a deploy, name each open conversation that this build could not carry on')
    .argument('<module>', MODULE)
    .option('--request', "also send each agent's first request to its real endpoint, which bills it")
    .option('--no-conversations', 'only send those requests, which needs neither Temporal nor the store')
    .option('--json', 'print JSON')
    .action(check);
}

async function check(module: string, { json, request, conversations }: Options): Promise<void> {
  if (!request && !conversations) throw new Error('With --no-conversations there is nothing to check. Add --request.');
  const agents = await (await import('../load-module.js')).loadModule(module);
  await installLogging(createLogger().child({}, { level: 'error' }));
  const say = json ? () => undefined : print;
  const report = {
    ...(request && (await checkRequests(agents, say))),
    ...(conversations && (await checkConversations(agents, say))),
  };
  if (json) printJson(report);
}

async function checkRequests(agents: Agent[], say: typeof print) {
  const requests = await (await import('../../worker/try-requests.js')).tryFirstRequests(agents);
  for (const { agent, endpoint, model, result, cause } of requests) {
    if (cause) process.exitCode = 1;
    say(
      oneLine(
        `The first request of "${agent}" to ${model} (${endpoint}) was ${result}. ${cause?.message ?? ''}`,
      ).trim(),
    );
  }
  return { requests };
}

async function checkConversations(agents: Agent[], say: typeof print) {
  const report = await (await import('../../worker/check.js')).checkDeploy(agents);
  if (report.risks.length > 0) process.exitCode = 1;
  for (const { conversationId, problem } of report.risks) say(`${conversationId}  ${oneLine(problem)}`);
  const atRisk = new Set(report.risks.map(({ conversationId }) => conversationId)).size;
  say(`Open conversations: ${report.checked}. At risk: ${atRisk}.`);
  return report;
}
