import { ApplicationFailure, Context } from '@temporalio/activity';
import { noticesFor } from '../../agent/notices';
import type { AskInput, RoundResult, SaveInput } from '../../contract/activities';
import { noSuchAgent } from '../../contract/agent-names';
import type { RoundReport } from '../../contract/transcript';
import { listAgents } from '../../store/agents';
import { appendEvent, discardStreamingReply } from '../../store/events/event-log';
import { readRound } from '../../store/conversations/transcript';
import { failingFor } from '../heartbeating';
import { save } from '../journal/save';
import { retryElsewhere } from '../missing';
import { saveResultOf, type LoadedAgent, type Services } from '../services';
import { Attempt, roundIdOf } from './attempt';
import { spendingCounter } from './daily-caps';
import { barFinder } from './permission';
import { checkReply } from './response/check-reply';
import { citedResults } from './response/cited-results';
import { classifyError } from './request/classify-error';
import { keepReply, serverToolEvents, tellUnread } from './response/keep-reply';
import { readReply } from './response/read-reply';
import { requestReply } from './request/request-reply';
import { failedRound, storeRound } from './response/store-round';

/** Attempts that never get to report, because each one kills its worker, are stopped after this many. */
const SILENT_ATTEMPTS = 100;

/** One round: sends Claude what it has not read, streams the reply to readers, and stores it. */
export async function askClaude(services: Services, input: AskInput): Promise<Required<RoundResult>> {
  const attempt = await Attempt.begin(services, input);
  const answer = (report: RoundReport) => ({ report, account: saveResultOf(services, attempt.row) });

  const isRetry = Context.current().info.attempt > 1;
  const stored = isRetry && ((await readRound(attempt.scope, attempt.roundId)) as RoundReport | undefined);
  if (stored) return answer(stored);

  const name = attempt.row.agent;
  const agent = services.agents.get(name);
  if (!agent) return answer(await reportMissingAgent(services, attempt));
  if (agent.checkMessage && input.transcript.hasUnchecked) return answer({ kind: 'unchecked' });
  if (Context.current().info.attempt > SILENT_ATTEMPTS && failingFor() > agent.outageTimeout) {
    return answer(failedRound({ message: 'Every attempt at this round failed or timed out.' }));
  }
  attempt.progress.countSpending = await spendingCounter(services, agent, attempt.row);
  try {
    return answer(await services.capacity.forRequest(agent, () => runRound(services, agent, attempt, input)));
  } finally {
    services.metrics.countUsage(name, attempt.progress.usage);
  }
}

/** Takes the right to write from a round that was given up. A reply that is already stored and shown stands. */
export async function stopRound(services: Services, input: SaveInput & { step: number }): Promise<RoundResult> {
  const account = await save(services, input);
  const report = await readRound(services.store.scope(input.conversationId), roundIdOf(input.step));
  return { account, report: report as RoundReport | undefined };
}

async function runRound(
  services: Services,
  agent: LoadedAgent,
  attempt: Attempt,
  input: AskInput,
): Promise<RoundReport> {
  const findBar = barFinder(services, agent, attempt);
  const barred = await findBar();
  if (barred) return barred;

  const onFirstToken = services.metrics.firstToken.startTimer({ agent: agent.name });
  const asked = await requestReply(agent, attempt, input, { onFirstToken, findBar });
  if ('kind' in asked) return asked;
  const { context, request, streamed } = asked;
  if ('error' in streamed) return handleError(agent, attempt, streamed.error);

  const { message, requestId } = streamed;
  const read = readReply(message, await citedResults(agent, attempt, context, message.content));
  if (read.kind !== 'reply') {
    const report = read.kind === 'failed' ? failedRound({ ...read.cause, requestId }) : read;
    return storeRound(attempt, requestId, () => Promise.resolve(report));
  }

  const { reply, stopped } = await checkReply(agent, attempt, context, read, input.transcript.stops ?? 0);
  // Text that was held back for the check goes out as one delta.
  if (agent.checkReply && reply && !attempt.isInReview) attempt.progress.newText = reply.text;
  return storeRound(attempt, requestId, async (locked) => {
    if (stopped) await appendEvent(locked, stopped);
    if (!reply) {
      for (const event of serverToolEvents(context.serverCalls, read.content)) await appendEvent(locked, event);
      const action = stopped?.action === 'retry' ? 'retry' : 'hand_over';
      return { kind: 'stopped', replyId: attempt.replyId, action, reason: stopped?.reason };
    }
    const report = await keepReply(locked, attempt, context, reply, input.transcript);
    await tellUnread(locked, noticesFor(agent, locked.row), context);
    return { container: request.container ? input.transcript.container : undefined, ...report };
  });
}

async function handleError(agent: LoadedAgent, attempt: Attempt, error: unknown): Promise<RoundReport> {
  const { cause, passing, retryAfter, badContent } = classifyError(error);
  const waited = failingFor();
  const willRetry = passing && waited + (retryAfter ?? 0) < agent.outageTimeout;
  await attempt.writeUntilStored(async (locked) => {
    await discardStreamingReply(locked);
    if (willRetry) await appendEvent(locked, { type: 'reply_delayed', cause }, `delayed:${attempt.roundId}`);
  });
  if (!willRetry) return { ...failedRound(cause), badContent };
  throw ApplicationFailure.create({
    message: cause.message,
    type: 'ClaudeUnavailable',
    details: [cause],
    nextRetryDelay: retryAfter,
  });
}

/** Leaves the round to other workers for a while. If none is known to have the agent, the log says so at once. */
async function reportMissingAgent({ store }: Services, attempt: Attempt): Promise<RoundReport> {
  const { agent } = attempt.row;
  const known = await listAgents(store.db);
  const others = known.filter((name) => name !== agent);
  const cause = { message: noSuchAgent(agent, others) };
  if (!known.includes(agent)) {
    // Under a key of its own, so that an outage later in this round is still told.
    const key = `missing-agent:${attempt.roundId}`;
    await attempt.writeUntilStored((locked) => appendEvent(locked, { type: 'reply_delayed', cause }, key));
  }
  retryElsewhere(`agent "${agent}"`);
  return failedRound(cause);
}
