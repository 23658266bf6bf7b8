import type { Receipt } from '../store/receipts';
import type { Usage } from '../store/status';
import { local } from './activities';
import { abandonCalls } from './calls';
import { remember, type Inbox, type Signal } from './inbox';
import { Journal } from './journal';
import { initialState, type Snapshot } from './state';

export interface Saved {
  principalId: string;
  usage: Usage;
  snapshot: Snapshot | null;
  /** The signals most recently judged. */
  judged: Pick<Receipt, 'signal' | 'id'>[];
  /** Signals that were given to a run which ended before it read them. */
  stranded: Pick<Receipt, 'signal' | 'id' | 'payload'>[];
}

/** Picks up where the last run ended. If it was terminated, what it left open is closed from the ledger. */
export async function restore(conversationId: string, inbox: Inbox): Promise<Journal> {
  const saved = await local('Load').load({ conversationId });
  const state = { ...initialState(saved.principalId, saved.usage), ...saved.snapshot };
  const journal = new Journal(conversationId, state);
  state.usage.total = saved.usage;
  // The snapshot may come from a namespace that had the search attributes.
  delete state.settings?.labels;

  if (state.turn) state.turn.stopping ??= 'interrupted';
  abandonCalls(state, state.calls);
  for (const call of state.calls) if (call.stage.is !== 'unknown') call.stage = { is: 'lost' };

  for (const { signal, id } of saved.judged) remember(inbox, { name: signal, id });
  const unread: Signal[] = [];
  for (const { signal, id, payload } of saved.stranded) {
    if (payload) {
      unread.push({ name: signal, id, payload: JSON.parse(payload) as unknown } as Signal);
      continue;
    }
    // A message is in the event log already.
    if (remember(inbox, { name: signal, id })) state.queue.push(`message:${id}`);
    state.journal.push({ turn: state.turns, receipt: { signal, id, verdict: 'accepted' } });
  }
  inbox.signals.unshift(...unread);
  return journal;
}
