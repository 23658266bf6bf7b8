import { NativeConnection, Worker } from '@temporalio/worker';
import { createActivities } from '../activities';
import type { Agent } from '../agent';
import { UnreachableError } from '../client/errors';
import { resolveSettings, type Settings } from '../client/settings';
import { registerAgents } from '../store/agents';
import { Store } from '../store/store';
import { loadAgents } from './load-agents';

export interface WorkerOptions extends Settings {
  agents: Agent | Agent[];
  /** The number of history events after which a workflow continues as new. Default: 1500. At least 20. */
  historyLimit?: number;
  /** How many conversations stay in memory between their steps. Default: 300. */
  maxCachedWorkflows?: number;
}

export interface RunningWorker {
  /** Settles when the worker has stopped, and rejects if it failed. */
  done: Promise<void>;
  /** Takes no new work, and waits for running writes to finish. */
  stop: () => Promise<void>;
}

export async function startWorker({
  agents,
  historyLimit = 1_500,
  maxCachedWorkflows = 300,
  ...settings
}: WorkerOptions): Promise<RunningWorker> {
  if (!(historyLimit >= 20)) throw new Error('historyLimit must be at least 20.');
  const { databaseUrl, taskQueue, namespace, connection: connectionOptions } = resolveSettings(settings);
  const cleanups: (() => Promise<unknown>)[] = [];
  const cleanUp = async () => {
    for (const cleanup of cleanups.reverse()) await cleanup();
  };

  try {
    const loaded = await loadAgents([agents].flat(), cleanups);
    const store = await Store.open(databaseUrl);
    cleanups.push(() => store.close());
    await registerAgents(store.db, [...loaded.keys()]);
    const connection = await NativeConnection.connect(connectionOptions).catch((error: unknown) => {
      throw new UnreachableError(connectionOptions.address, error);
    });
    cleanups.push(() => connection.close());

    const worker = await Worker.create({
      connection,
      namespace,
      taskQueue,
      workflowBundle: { codePath: require.resolve('#workflow-bundle') },
      activities: createActivities({ store, agents: loaded, historyLimit }),
      maxCachedWorkflows,
      // These two decide how soon another worker takes over from one that died.
      stickyQueueScheduleToStartTimeout: '1 second',
      maxHeartbeatThrottleInterval: '500 ms',
      // Each poll that a frozen worker has left open swallows a task, and more polls make nothing faster.
      maxConcurrentActivityTaskPolls: 2,
      // After this a model call is given up, for another worker to make again. A write ignores it.
      shutdownGraceTime: '5 seconds',
    });
    const done = worker.run().finally(cleanUp);
    return {
      done,
      stop() {
        if (worker.getState() === 'RUNNING') worker.shutdown();
        return done;
      },
    };
  } catch (error) {
    await cleanUp();
    throw error;
  }
}
