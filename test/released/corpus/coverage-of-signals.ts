import { isDeepStrictEqual } from 'node:util';
import { entriesIn } from './coverage-of-state';
import { ofType, openActivities, type ReadEvent } from './read-history';

const SIGNALLED = 'workflowExecutionSignaled';
const CANCEL_REQUESTED = 'workflowExecutionCancelRequested';

/** The verdicts on signals, the ways in which they were malformed, and what they raced. */
export function* signalCoverage(events: ReadEvent[]): Generator<string> {
  const entries = entriesIn(events);
  for (const { receipt, event } of entries) {
    if (!receipt) continue;
    yield `signal:${receipt.signal}:${event?.type === 'signal_ignored' ? 'malformed' : receipt.verdict}`;
  }

  const signals = ofType(events, SIGNALLED);
  const keys = signals.filter(({ input }) => input?.id).map(({ name, input }) => `${name}:${input.id}`);
  if (new Set(keys).size < keys.length) yield 'signals:duplicate-id';
  for (const { name, input, attributes } of signals) {
    const first = input?.id && signals.find((one) => one.name === name && one.input?.id === input.id);
    if (first && !isDeepStrictEqual(first.input, input)) yield `signals:id-with-another-payload:${name}`;
    if (input?.files) yield 'signals:files';
    if (input && !input.id) yield 'signals:without-id';
    if (input === undefined) yield attributes.input?.payloads?.length ? 'signals:undecodable' : 'signals:no-payload';
  }
  if (hasUnknownName(signals, entries)) yield 'signals:unknown-name';

  yield* races(events);
}

/** Signals are judged in order, so a name that has no receipt, though a later signal has one, was passed over. */
function hasUnknownName(signals: ReadEvent[], entries) {
  const receipts = entries.flatMap(({ receipt }) => receipt ?? []);
  const lastJudged = signals.findLastIndex(({ input }) => receipts.some(({ id }) => id === input?.id));
  const judgedNames = new Set(receipts.map(({ signal }) => signal));
  // A message's receipt can be saved by a local activity, which leaves no trace.
  return signals.some(({ name }, index) => index < lastJudged && name !== 'message' && !judgedNames.has(name));
}

/** Looks at what each workflow task was handed at once. */
function* races(events: ReadEvent[]) {
  const activityNames = new Map(ofType(events, 'activityTaskScheduled').map(({ id, name }) => [id, name]));
  let start = 0;
  for (const [end, { type }] of events.entries()) {
    if (type !== 'workflowTaskCompleted') continue;
    const task = events.slice(start, end);
    start = end;
    const signals = ofType(task, SIGNALLED);
    const sources = [];
    if (signals.length > 0) sources.push('signal');
    if (ofType(task, CANCEL_REQUESTED).length > 0) sources.push('cancel');

    for (const source of sources) {
      for (const { name } of openActivities(events.slice(0, end))) yield `race:${source}-during-${name}`;
      for (const { attributes } of ofType(task, 'activityTaskCompleted')) {
        yield `race:${source}-with-result-of-${activityNames.get(Number(attributes.scheduledEventId))}`;
      }
      if (ofType(task, 'timerFired').length > 0) yield `race:${source}-with-timer`;
    }
    if (signals.length >= 200) yield 'flood:hundreds-of-signals';
    if (signals.filter(({ input }) => input?.text?.length >= 20_000).length >= 25) yield 'flood:long-messages';
  }
}
