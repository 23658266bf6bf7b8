import { ofType, type ReadEvent } from './read-history';

/** Which activities ran, how they ended, and what they reported. */
export function* activityCoverage(events: ReadEvent[]): Generator<string> {
  for (const { name, attributes, result } of ofType(events, 'markerRecorded')) {
    if (!name) continue;
    yield attributes.failure ? `local:${name}:failed` : `local:${name}`;
    if (name === 'reviewCalls' && result) yield* result.map((report) => `report:${name}:${report?.kind ?? 'none'}`);
  }

  const scheduled = new Map(ofType(events, 'activityTaskScheduled').map(({ id, name }) => [id, name]));
  for (const { type, attributes, result } of events) {
    const name = scheduled.get(Number(attributes.scheduledEventId));
    if (!name) continue;
    if (type === 'activityTaskStarted' && attributes.attempt > 1) yield `activity:${name}:retried`;
    if (type === 'activityTaskFailed') yield `activity:${name}:failed`;
    if (type === 'activityTaskCancelRequested') yield `activity:${name}:cancelled`;
    if (type === 'activityTaskCompleted') yield* [`activity:${name}`, ...resultCoverage(name, result)];
  }
}

function* resultCoverage(name: string, result) {
  if (name === 'askClaude') yield* roundCoverage(result.report);
  else if (name === 'stopRound') yield `report:stopRound:${result.report?.kind ?? 'none'}`;
  else if (name === 'reviewEdit') yield `report:reviewEdit:${result.problem ? 'problem' : 'valid'}`;
  else if (result?.kind) yield `report:${name}:${result.kind}`;
}

function* roundCoverage(report) {
  yield report.kind === 'cut' ? `round:cut:${report.cut}` : `round:${report.kind}`;
  if (report.paused) yield 'round:paused';
  if (report.waits?.length > 0) yield 'round:wait';
  if (report.calls?.length > 1) yield 'round:several-calls';
  if (report.container) yield 'round:container';
  if (report.cause?.message.includes('prompt is too long')) yield 'round:prompt-too-long';
}
