import {
  CancellationScope,
  condition,
  continueAsNew,
  defineQuery,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import { Alarm } from './alarm';
import { applyDeadlines, deadlineOf } from './calls';
import { Dashboard } from './dashboard';
import { listen, take, type Inbox } from './inbox';
import { Journal } from './journal';
import { judge } from './judge';
import { restore } from './restore';
import { Runner } from './runner';
import type { State } from './state';
import { statusOf } from './status';
import { close, windDown } from './turn';

/** Until the agent's own settings are known. */
const DEFAULTS = { idleTimeout: 24 * 3_600_000, historyLimit: 1_500 };
/** More unread signals than this could pass the payload limit, so they are read before the run is renewed. */
const CARRIED_SIGNALS = 5;

export interface ConversationInput {
  conversationId: string;
  /** From the previous run, across continue-as-new. */
  carried?: { state: State; inbox: Inbox; notifying: boolean };
}

/** One conversation. It returns when it has been idle for long, and the next signal starts it again. */
export async function conversation(input: ConversationInput): Promise<void> {
  const cancellation: Cancellation = {};
  CancellationScope.current().cancelRequested.catch((failure: unknown) => (cancellation.failure = failure as Error));
  const carried = await CancellationScope.nonCancellable(() => converse(input, cancellation));
  if (cancellation.failure) throw cancellation.failure;
  if (carried) await continueAsNew<typeof conversation>({ conversationId: input.conversationId, carried });
}

/** Cancelling closes the conversation, in good order: no activity is cut off by it. */
interface Cancellation {
  failure?: Error;
}

/** Gives what the next run needs, if this one has grown too long. */
async function converse({ conversationId, carried }: ConversationInput, cancellation: Cancellation) {
  const inbox = carried?.inbox ?? { signals: [], seen: [] };
  listen(inbox);
  const journal = carried ? new Journal(conversationId, carried.state) : await restore(conversationId, inbox);
  const { state, notifier } = journal;
  setHandler(defineQuery('status'), () => statusOf(state), { description: 'State, waiting calls and budget use' });
  // A save fetches the outbox, and with it the notifications that the last run had not finished.
  if (carried?.notifying) await journal.save();

  const [runner, alarm, dashboard] = [new Runner(journal), new Alarm(), new Dashboard()];
  const mustClose = () => cancellation.failure !== undefined && !state.closed;
  const hasNews = () => inbox.signals.length > 0 || mustClose();
  let lastWork = Date.now();

  for (;;) {
    if (runner.busy || state.calls.length > 0) lastWork = Date.now();
    for (let signal; (signal = take(inbox));) await judge(signal, journal);
    await runner.collect();
    applyDeadlines(state, Date.now());
    if (mustClose()) close(state);
    if (state.turn?.stopping) {
      windDown(state, state.turn);
      runner.interrupt();
    }

    const { idleTimeout, historyLimit } = state.settings ?? DEFAULTS;
    if (!runner.busy && !state.closed && isHistoryLong(historyLimit)) {
      await journal.flush();
      if (inbox.signals.length > CARRIED_SIGNALS || mustClose()) continue;
      return { state, inbox, notifying: notifier.busy };
    }

    runner.startNext();
    await (runner.busy ? journal.flushEntries() : journal.flush());
    dashboard.update(state);

    const isNotifying = notifier.busy;
    const isAtRest = !runner.busy && !isNotifying && !hasNews();
    const dormantAt = isAtRest && state.calls.length === 0 ? lastWork + idleTimeout : Infinity;
    if (Date.now() >= dormantAt || (isAtRest && state.closed)) return undefined;

    alarm.set([
      { at: dormantAt, summary: 'Close when idle' },
      ...state.calls.map((call) => ({ at: deadlineOf(call), summary: `Deadline of ${call.tool}` })),
    ]);
    await condition(() => hasNews() || runner.finished || alarm.rang || isNotifying !== notifier.busy);
  }
}

function isHistoryLong(limit: number): boolean {
  const { historyLength, continueAsNewSuggested } = workflowInfo();
  return historyLength > limit || continueAsNewSuggested;
}
