import { setTimeout } from 'node:timers/promises';
import { decrypted } from '../corpus/decrypt';
import type { History } from '../corpus/files';
import { openActivities, readEvents, type ReadEvent } from '../corpus/read-history';

/** Watches the runs of one workflow, and collects their histories. */
export class Runs {
  /** Each is the last of a chain of runs that continued as new. */
  readonly #lastRunIds = new Set<string>();
  readonly #snapshots: [label: string, history: History][] = [];

  constructor(
    private readonly temporal,
    readonly workflowId: string,
    private readonly stopped: AbortSignal,
  ) {}

  /** Polls the newest run's history until it passes `test`. */
  async until(test: (events: ReadEvent[]) => unknown): Promise<ReadEvent[]> {
    for (let seen; ; await setTimeout(100, undefined, { signal: this.stopped })) {
      // A description is far cheaper than a history.
      const { runId, historyLength } = await this.temporal.workflow.getHandle(this.workflowId).describe();
      if (seen === `${runId}:${historyLength}`) continue;
      seen = `${runId}:${historyLength}`;
      const events = readEvents(await decrypted(await this.#fetch()));
      if (test(events)) return events;
    }
  }

  /** Waits until the workflow has seen all that was sent to it. Activities may still run. */
  untilRead(): Promise<ReadEvent[]> {
    return this.until(hasNoTask);
  }

  /** Waits until only a timer or a signal can move the workflow. */
  untilQuiet(): Promise<ReadEvent[]> {
    return this.until((events) => hasEnded(events) || (hasNoTask(events) && openActivities(events).length === 0));
  }

  async untilEnded(): Promise<void> {
    await this.until(hasEnded);
    await this.keepNewest();
  }

  /** Remembers the newest run, before another takes its place. */
  async keepNewest(): Promise<void> {
    this.#lastRunIds.add((await this.temporal.workflow.getHandle(this.workflowId).describe()).runId);
  }

  /** Keeps the newest run's history as it is now, as that of a run which is still open. */
  async snapshot(label: string): Promise<void> {
    await this.untilRead();
    this.#snapshots.push([label, await this.#fetch()]);
  }

  async histories(): Promise<[label: string, history: History][]> {
    await this.keepNewest();
    const byRunId = new Map<string, History>();
    for (const last of [...this.#lastRunIds].reverse()) {
      for (let runId = last; runId && !byRunId.has(runId);) {
        const history = await this.#fetch(runId);
        byRunId.set(runId, history);
        runId = history.events[0].workflowExecutionStartedEventAttributes.continuedExecutionRunId;
      }
    }
    // A run that no worker took has nothing to replay.
    const started = [...byRunId.values()].filter(({ events }) =>
      events.some((event) => event.workflowTaskCompletedEventAttributes),
    );
    const runs = started.reverse().map((history, index): [string, History] => [`run-${index + 1}`, history]);
    return [...runs, ...this.#snapshots];
  }

  /** In small pages, because those of the SDK's `fetchHistory` can pass gRPC's limit after a flood. */
  async #fetch(runId?: string): Promise<History> {
    const request = { namespace: 'default', execution: { workflowId: this.workflowId, runId }, maximumPageSize: 20 };
    const events = [];
    let nextPageToken;
    do {
      const page = await this.temporal.workflowService.getWorkflowExecutionHistory({ ...request, nextPageToken });
      events.push(...page.history.events);
      nextPageToken = page.nextPageToken;
    } while (nextPageToken?.length > 0);
    return { events };
  }
}

function hasNoTask(events: ReadEvent[]) {
  const last = events.findLast(({ type }) => /^workflow(Task|Execution)/.test(type));
  return last.type === 'workflowTaskCompleted' || hasEnded(events);
}

function hasEnded(events: ReadEvent[]) {
  return /^workflowExecution(Completed|Failed|Canceled|Terminated)$/.test(events.at(-1).type);
}
