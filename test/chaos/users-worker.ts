import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import { USERS_TASK_QUEUE } from './concierge';

/** Serves the shop's own workflow, for `workflowTool`, until this process ends. */
export async function startUsersWorker(address: string, backendUrl: string): Promise<void> {
  // It would report each restart of Temporal.
  const logger = new DefaultLogger('ERROR', () => {});
  const logging = { filter: { core: 'ERROR', other: 'ERROR' }, forward: {} } as const;
  Runtime.install({ logger, telemetryOptions: { logging }, shutdownSignals: [] });
  const worker = await Worker.create({
    connection: await NativeConnection.connect({ address }),
    taskQueue: USERS_TASK_QUEUE,
    workflowsPath: require.resolve('./users-workflows.cjs'),
    activities: {
      async pay({ id }, key) {
        await fetch(backendUrl, { method: 'POST', body: JSON.stringify({ customer: id, key }) });
      },
    },
  });
  void worker.run();
}
