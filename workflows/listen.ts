import { defineSignal, setDefaultSignalHandler, setHandler, uuid4 } from '@temporalio/workflow';
import { isSignalName, senderIdIn, SIGNALS } from '../contract/signals';
import type { SignalQueue } from '../contract/workflow';
import { signalForItsRelease, takesSignal } from './first-release';
import { readSignal } from './rules/signal-queue';

/** Handlers only enqueue. They run before the activity results of the same workflow task, too soon to judge anything. */
export function listen(queue: SignalQueue): void {
  const receive = (name: string, raw: unknown = {}) => {
    // An unknown signal with an id has a sender who waits for its verdict.
    const needsVerdict = isSignalName(name) || senderIdIn(raw) !== undefined;
    if (needsVerdict && takesSignal(name)) queue.signals.push(signalForItsRelease(readSignal(name, raw, uuid4)));
  };

  // Signals that came before the workflow started would be handed over grouped by name. This takes them in order.
  setDefaultSignalHandler(receive);
  for (const [name, { description }] of Object.entries(SIGNALS)) {
    setHandler(defineSignal<[unknown]>(name), (raw) => receive(name, raw), { description });
  }
}
