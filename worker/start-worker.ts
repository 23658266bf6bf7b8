import { NativeConnection } from '@temporalio/worker';
import { createActivities, type Around } from '../activities';
import { Capacity, type CapacityLimits } from '../activities/capacity';
import { HEARTBEAT_GAP_MS } from '../activities/heartbeating';
import { Metrics } from '../activities/metrics';
import { nowAt } from '../activities/now';
import type { Services } from '../activities/services';
import { SlowReviews } from '../activities/tools/slow-reviews';
import type { Agent } from '../agent';
import { UnreachableError } from '../client/errors';
import { sendSignal } from '../client/signals/send-signal';
import { resolveSettings, type Settings } from '../client/settings';
import { Workflows } from '../client/temporal/workflows';
import { Store } from '../store/store';
import { Cleanups } from './cleanups';
import type { Senders } from './deliveries/senders';
import { Drain, type DrainTimes } from './drain';
import { PeerWatch } from './failover/peer-watch';
import { countForgottenWrites } from './forgotten-writes';
import { resolveLimits } from './limits';
import { loadAgents } from './load-agents';
import { readMetrics } from './read-metrics';
import { startUpkeep } from './upkeep';
import { warmSearches } from './warm-searches';

export interface WorkerOptions extends Settings, Partial<CapacityLimits> {
  agents: Agent | Agent[];
  /** The number of history events after which a workflow continues as new. Default: 400. At least 20. */
  historyLimit?: number;
  /** How many conversations stay in memory between their steps. Default: 300. */
  maxCachedWorkflows?: number;
}

export interface RunningWorker {
  /** Settles when the worker has stopped, and rejects if it failed. */
  done: Promise<void>;
  /** Takes no new work, and finishes its writes, and the replies that end within 20 seconds. */
  stop: () => Promise<void>;
  /** In Prometheus's text format. */
  metrics: () => Promise<string>;
}

/**
 * A fresh worker replays each conversation that wakes, 40 at a time on one thread. If those pass a task's 10 seconds
 * together, they all start over. Fewer at a time would cost turns a second, so the histories are kept short.
 */
const HISTORY_LIMIT = 400;

export const workflowBundle = () => ({ codePath: require.resolve('#workflow-bundle') });

export async function startWorker(options: WorkerOptions): Promise<RunningWorker> {
  const { done, stop, metrics } = await launchWorker(options);
  return { done, stop, metrics };
}

/** A worker, with what only the test kit needs. */
export interface LaunchedWorker extends RunningWorker {
  load: (agents: Agent[]) => Promise<void>;
  /** Waits until each `notify` hook that is up has been called with the events so far, but not for it to return. */
  hooksCalled: () => Promise<void>;
  senders: Senders;
}

export function launchWorker(
  options: WorkerOptions,
  { around = (_name, _id, run) => run(), ...times }: { around?: Around } & DrainTimes = {},
): Promise<LaunchedWorker> {
  const { agents, historyLimit = HISTORY_LIMIT, maxCachedWorkflows = 300 } = options;
  const cleanups = new Cleanups();
  const drain = new Drain(times);
  const inTime: Around = (name, id, run) => around(name, id, () => drain.activity(name, run()));

  return cleanups.guard(async () => {
    if (!(historyLimit >= 20)) throw new Error('historyLimit must be at least 20.');
    const limits = resolveLimits(options);
    const settings = resolveSettings(options);
    const { taskQueue, namespace, dataConverter } = settings;
    const loaded = await loadAgents([agents].flat(), cleanups);
    const store = await Store.open(settings.databaseUrl);
    cleanups.add(() => store.close());
    const connection = await NativeConnection.connect(settings.connection).catch((error: unknown) => {
      throw new UnreachableError(settings.connection.address, error);
    });
    cleanups.add(() => connection.close());

    const workflows = new Workflows(settings);
    cleanups.add(() => workflows.close());
    const deployment = { store, workflows };
    const peers = new PeerWatch(deployment);
    cleanups.add(() => peers.stop());

    const metrics = new Metrics();
    const services: Services = {
      store,
      agents: loaded,
      historyLimit,
      isIndexed: false,
      metrics,
      capacity: new Capacity(limits, metrics, drain.signal),
      slowReviews: new SlowReviews(),
      now: nowAt(settings.connection.address),
      signal: (conversationId, name, payload) => sendSignal(deployment, conversationId, { name, payload }),
    };
    await countForgottenWrites(services, workflows);
    const { listing, dispatcher, senders } = await startUpkeep(services, deployment, cleanups, drain);
    const worker = await drain.workerClass().create({
      ...{ connection, namespace, taskQueue, dataConverter, maxCachedWorkflows },
      identity: peers.id,
      workflowBundle: workflowBundle(),
      activities: createActivities(services, inTime),
      // With no cache there is room for one run. A second task would evict it in mid-save, and stall it for 10 seconds.
      ...(maxCachedWorkflows === 0 && { maxConcurrentWorkflowTaskExecutions: 1, maxConcurrentWorkflowTaskPolls: 1 }),
      // Temporal has one pool for all activities. It must never fill, so `Capacity` does the limiting.
      maxConcurrentActivityTaskExecutions: 1_000_000,
      maxHeartbeatThrottleInterval: HEARTBEAT_GAP_MS,
      // How soon another worker takes over the workflows of one that died.
      stickyQueueScheduleToStartTimeout: '1 second',
      // Each poll that a frozen worker has left open swallows a task, and more polls make nothing faster.
      maxConcurrentActivityTaskPolls: 2,
      shutdownGraceTime: drain.graceMs,
    });

    const done = drain.withinLimit(worker.run().finally(() => cleanups.run()));
    warmSearches(services);
    return {
      done,
      stop() {
        if (worker.getState() === 'RUNNING') worker.shutdown();
        return done;
      },
      metrics: () => readMetrics(services),
      senders,
      async hooksCalled() {
        await dispatcher.dispatchLeftEvents();
        await dispatcher.settled();
        await senders.startDue();
      },
      async load(next: Agent[]) {
        services.agents = await loadAgents(next, cleanups);
        warmSearches(services);
        await listing.renew();
      },
    };
  });
}
