import { openActivities, type ReadEvent } from './read-history';

/** The journal entries in the inputs of ordinary activities. A local activity's input is not in the history. */
export const entriesIn = (events: ReadEvent[]) => events.flatMap(({ input }) => input?.batch?.entries ?? []);

export const statesIn = (events: ReadEvent[]) =>
  events.flatMap(({ input }) => input?.batch?.snapshot ?? input?.carried?.state ?? []);

/** The state that was saved last, if the history ends with the run open and nothing under way. */
export function stateIfOpen(events: ReadEvent[]) {
  const hasEnded = /^workflowExecution(Completed|Failed|Canceled|Terminated|ContinuedAsNew)$/.test(events.at(-1).type);
  return hasEnded || openActivities(events).length > 0 ? undefined : statesIn(events).at(-1);
}

/** The events that the workflow saved, and the stages that its calls were seen in. */
export function* stateCoverage(events: ReadEvent[]): Generator<string> {
  for (const { event } of entriesIn(events)) {
    if (!event) continue;
    yield `event:${event.type}`;
    if (event.type === 'turn_ended') yield `turn:${event.reason}`;
    else if (event.type === 'tool_finished') yield `outcome:${event.outcome}`;
    else if (event.type === 'notice') yield `notice:${event.kind}`;
    else if (event.type === 'handoff') yield `handoff:${event.cause}`;
    else if (event.type === 'closed' && event.outcome) yield `closed:${event.outcome}`;
    else if (event.type === 'completion') yield `completion:${event.outcome}`;
    else if (event.type === 'news') yield `news:${event.from}`;
    else if (event.type === 'decision' && event.input) yield `edit:${event.verdict}`;
  }

  const last = stateIfOpen(events);
  if (last?.followUps?.length > 0) yield 'end:open:follow-up';
  for (const { stage } of last?.calls ?? []) yield `end:open:call-${stage.is}`;

  for (const state of statesIn(events)) {
    const { calls } = state;
    for (const { stage } of calls) yield `stage:${stage.is}`;

    const isBehindUnknown = (call) => calls.some(({ stage, round }) => stage.is === 'unknown' && round === call.round);
    if (state.closed && calls.some((call) => call.stage.is === 'ready' && call.approval && isBehindUnknown(call))) {
      yield 'closed:approved-write-behind-unknown-outcome';
    }
  }
}
