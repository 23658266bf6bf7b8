import { condition, continueAsNew, defineQuery, setHandler, workflowInfo } from '@temporalio/workflow';
import { Alarm } from './alarm';
import { applyDeadlines, deadlineOf } from './calls';
import { listen, take, type Inbox } from './inbox';
import { Journal } from './journal';
import { judge } from './judge';
import { restore } from './restore';
import { Runner } from './runner';
import type { State } from './state';
import { statusOf } from './status';
import { windDown } from './turn';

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
export async function conversation({ conversationId, carried }: ConversationInput): Promise<void> {
  const inbox = carried?.inbox ?? { signals: [], seen: [] };
  listen(inbox);
  const journal = carried ? new Journal(conversationId, carried.state) : await restore(conversationId, inbox);
  const { state } = journal;
  setHandler(defineQuery('status'), () => statusOf(state), { description: 'State, waiting calls and budget use' });

  // A save fetches the outbox, and with it the notifications that the last run had not finished.
if (carried?.notifying) await journal.save();

const runner = new Runner(journal);
  const alarm = new Alarm();
  let lastWork = Date.now();

  for (;;) {
    if (runner.busy || state.calls.length > 0) lastWork = Date.now();
    for (let signal; (signal = take(inbox));) await judge(signal, journal);
    await runner.collect();
    applyDeadlines(state, Date.now());
    if (state.turn?.stopping) {
 windDown(state, state.turn);
      runner.interrupt();
    }

    const { idleTimeout, historyLimit } = state.settings ?? DEFAULTS;
    if (!runner.busy && isHistoryLong(historyLimit)) {
      await journal.flush();
      if (inbox.signals.length > CARRIED_SIGNALS) continue;
      return continueAsNew<typeof conversation>({ conversationId, carried: { state, inbox, notifying: journal.notifier.busy } });
    }

    runner.startNext();
    await (runner.busy ? journal.flushEntries() : journal.flush());

    const isNotifying = journal.notifier.busy;
const isIdle = !runner.busy && !isNotifying && state.calls.length === 0 && inbox.signals.length === 0;
    const dormantAt = isIdle ? lastWork + idleTimeout : Infinity;
    if (Date.now() >= dormantAt) return;

    alarm.set([
      { at: dormantAt, summary: 'Close when idle' },
      ...state.calls.map((call) => ({ at: deadlineOf(call), summary: `Deadline of ${call.tool}` })),
    ]);
    await condition(() => inbox.signals.length > 0 || runner.finished || alarm.rang || isNotifying !== journal.notifier.busy);
  }
}

function isHistoryLong(limit: number): boolean {
  const { historyLength, continueAsNewSuggested } = workflowInfo();
  return historyLength > limit || continueAsNewSuggested;
}
