import { temporal } from '@temporalio/proto';
import { entriesIn } from './coverage-of-state';
import { ofType, openActivities, type ReadEvent } from './read-history';

const { WORKFLOW_TASK_FAILED_CAUSE_RESET_WORKFLOW: RESET } = temporal.api.enums.v1.WorkflowTaskFailedCause;

const ENDINGS = {
  workflowExecutionCompleted: 'completed',
  workflowExecutionFailed: 'failed',
  workflowExecutionCanceled: 'cancelled',
  workflowExecutionTerminated: 'terminated',
  workflowExecutionContinuedAsNew: 'continued-as-new',
};

/** How the run began and ended, and its timers. */
export function* runCoverage(events: ReadEvent[]): Generator<string> {
  yield* beginning(events);
  yield* timers(events);

  const ending = ENDINGS[events.at(-1).type];
  yield `end:${ending ?? 'open'}`;
  for (const { name } of openActivities(events)) yield `end:${ending ?? 'open'}:during-${name}`;

  const isIndexed = ofType(events, 'upsertWorkflowSearchAttributes').length > 0;
  const settings = events.map(({ result }) => (result?.account ?? result)?.settings).filter(Boolean);
  if (isIndexed) yield 'run:search-attributes-on';
  else if (settings.length > 0 && settings.every(({ labels }) => !labels)) yield 'run:search-attributes-off';
  if (ofType(events, 'workflowTaskFailed').some(({ attributes }) => attributes.cause === RESET)) yield 'run:reset';
  if (events.some(({ attributes }) => attributes.suggestContinueAsNew)) yield 'run:continue-as-new-suggested';
  if (ofType(events, 'workflowTaskTimedOut').length > 0) yield 'run:workflow-task-timed-out';
}

/** How a job or a delivery ended, and a job's child. */
export function* otherWorkflowCoverage(events: ReadEvent[]): Generator<string> {
  const workflow = events[0].attributes.workflowType.name;
  yield `${workflow}:${ENDINGS[events.at(-1).type] ?? 'open'}`;
  for (const { type, input } of events) {
    const [, ending] = /^childWorkflowExecution(\w+)/.exec(type) ?? [];
    if (ending) yield `${workflow}:child-${ending.toLowerCase()}`;
    if (input?.completion) yield `${workflow}:sends-${Object.keys(input.completion).at(-1)}`;
  }
}

function* beginning(events: ReadEvent[]) {
  const { carried } = events[0].input;
  if (carried) {
    yield 'start:carried';
    if (carried.notifying) yield 'start:carried:notifications';
    if (carried.inbox.signals.length > 0) yield 'start:carried:signals';
    if (carried.state.queue.length > 0) yield 'start:carried:queue';
    if (carried.state.followUps?.length > 0) yield 'start:carried:follow-up';
    if (carried.state.calls.some(({ stage }) => stage.progress)) yield 'start:carried:steps';
    if (carried.state.turn) yield 'start:carried:turn';
    for (const { stage } of carried.state.calls) yield `start:carried:call-${stage.is}`;
    return;
  }

  const loaded = events.find(({ name }) => name === 'load')?.result;
  if (loaded?.stranded.length > 0) yield 'start:restored:stranded-signals';
  if (!loaded?.snapshot) return yield 'start:fresh';
  const { turn, calls, closed, handoff } = loaded.snapshot;
  if (turn) yield 'start:restored:turn';
  if (closed) yield 'start:restored:closed';
  if (handoff) yield 'start:restored:handoff';
  if (!turn && calls.length === 0) yield 'start:restored:at-rest';
  for (const { stage } of calls) yield `start:restored:call-${stage.is}`;
}

/** One timer serves all deadlines, so its kind is told by what followed it. */
function* timers(events: ReadEvent[]) {
  if (ofType(events, 'timerCanceled').length > 0) yield 'timer:cancelled';
  for (const fired of ofType(events, 'timerFired')) {
    const after = events.slice(events.indexOf(fired) + 1);
    const nextTimer = after.findIndex(({ type }) => type === 'timerFired');
    const followed = nextTimer < 0 ? after : after.slice(0, nextTimer);
    const saved = entriesIn(followed).map(({ event }) => event);
    const { summary } = events.find(({ id }) => id === Number(fired.attributes.startedEventId));

    if (saved.some((event) => event?.type === 'approval_reminder')) yield 'timer:reminder';
    if (saved.some((event) => event?.outcome === 'expired')) yield 'timer:expiry';
    if (followed.some(({ name, input }) => name === 'recoverCall' && input.timeoutPassed)) yield 'timer:recheck';
    if (saved.some((event) => event?.change === 'escalated')) yield 'timer:escalation';
    if (summary === 'Follow-up') yield 'timer:follow-up';
    if (summary === 'Remind staff') yield 'timer:handoff-reminder';
    if (summary === 'Close when idle') {
      yield followed.at(-1)?.type === 'workflowExecutionCompleted' ? 'timer:idle-close' : 'timer:idle-too-soon';
    }
  }
}
