import { defineSignal, setDefaultSignalHandler, setHandler, uuid4 } from '@temporalio/workflow';
import { parsePayload, SIGNALS, type Payload, type SignalName } from './signals';

export const REMEMBERED_IDS = 500;

export type Signal =
  | { [Name in SignalName]: { name: Name; id: string; payload: Payload<Name> } }[SignalName]
  | { name: SignalName; id: string; problem: string };

export interface Inbox {
  signals: Signal[];
  /** The signals most recently taken, as `name:id`. */
  seen: string[];
}

/** Handlers only enqueue. They run before the activity results of the same workflow task, too soon to judge anything. */
export function listen(inbox: Inbox): void {
  const receive = (name: SignalName, raw: unknown = {}) => {
    const parsed = parsePayload(name, raw);
    const id = ('payload' in parsed && parsed.payload.id) || uuid4();
    inbox.signals.push({ name, id, ...parsed } as Signal);
  };

  // Signals that came before the workflow started would be handed over grouped by name. This takes them in order.
  setDefaultSignalHandler((name, raw) => {
    if (Object.hasOwn(SIGNALS, name)) receive(name as SignalName, raw);
  });
  for (const [name, { description }] of Object.entries(SIGNALS)) {
    setHandler(defineSignal<[unknown]>(name), (raw) => receive(name as SignalName, raw), { description });
  }
  setDefaultSignalHandler(undefined);
}

/** The next signal that is not a repeat. */
export function take(inbox: Inbox): Signal | undefined {
  for (let signal; (signal = inbox.signals.shift());) {
    if (remember(inbox, signal)) return signal;
  }
  return undefined;
}

/** Returns whether the signal is new. */
export function remember({ seen }: Inbox, { name, id }: { name: string; id: string }): boolean {
  const key = `${name}:${id}`;
  if (seen.includes(key)) return false;
  if (seen.push(key) > REMEMBERED_IDS) seen.shift();
  return true;
}
