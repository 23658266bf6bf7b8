import type { ReadEvent } from './read-history';

/** The journal entries in the inputs of ordinary activities. A local activity's input is not in the history. */
export const entriesIn = (events: ReadEvent[]) => events.flatMap(({ input }) => input?.batch?.entries ?? []);

/** The events that the workflow saved, and the stages that its calls were seen in. */
export function* stateCoverage(events: ReadEvent[]): Generator<string> {
  for (const { event } of entriesIn(events)) {
    if (!event) continue;
    if (event.type === 'turn_ended') yield `turn:${event.reason}`;
    else if (event.type === 'tool_finished') yield `outcome:${event.outcome}`;
    else if (event.type === 'notice') yield `notice:${event.kind}`;
    else if (event.type === 'handoff') yield `handoff:${event.cause}`;
    else if (event.type === 'closed') yield 'event:closed';
    else if (event.type === 'decision' && event.input) yield `edit:${event.verdict}`;
  }

  for (const { input } of events) {
    const state = input?.batch?.snapshot ?? input?.carried?.state;
    const calls = state?.calls ?? [];
    for (const { stage } of calls) yield `stage:${stage.is}`;

    const isBehindUnknown = (call) => calls.some(({ stage, round }) => stage.is === 'unknown' && round === call.round);
    if (state?.closed && calls.some((call) => call.stage.is === 'ready' && call.approval && isBehindUnknown(call))) {
      yield 'closed:approved-write-behind-unknown-outcome';
    }
  }
}
