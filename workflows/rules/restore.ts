import type { Loaded } from '../../contract/activities';
import type { Signal } from '../../contract/signals';
import type { SignalQueue } from '../../contract/workflow';
import { dropCalls } from './calls';
import { readSignal, remember } from './signal-queue';
import type { State } from './state';
import { waitOf } from './waits';

/** Picks up where the last run ended. If it was terminated, what it left open is closed from the ledger. */
export function restore(state: State, queue: SignalQueue, { usage, judged, stranded }: Loaded): void {
  state.usage.total = usage;
  // The snapshot may come from a namespace that had the search attributes.
  delete state.settings?.labels;

  if (state.turn) state.turn.stopping ??= 'interrupted';
  dropCalls(state, state.calls);
  for (const call of state.calls) if (!waitOf(call)) call.stage = { is: 'lost' };

  for (const { signal, id } of judged) remember(queue, { name: signal, id });
  const unread: Signal[] = [];
  for (const { signal, id, payload } of stranded) {
    if (payload) {
      unread.push(readSignal(signal, JSON.parse(payload), () => id));
      continue;
    }
    // A message is in the event log already.
    if (remember(queue, { name: signal, id })) state.queue.push(`message:${id}`);
    state.journal.push({ turn: state.turns, receipt: { signal, id, verdict: 'accepted' } });
  }
  queue.signals.unshift(...unread);
}
