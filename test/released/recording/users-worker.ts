import { join } from 'node:path';
import type { Recording } from './recording';

const workflowsPath = join(__dirname, '../../support/user-workflows.cjs');
const activities = { begin: async () => undefined, crash: () => Promise.reject(new Error('Lost on purpose')) };

/** Serves the user's own workflows while `act` runs. */
export async function withUsersWorker(t: Recording, taskQueue: string, act: () => Promise<void>): Promise<void> {
  const { NativeConnection, Worker } = t.release;
  const connection = await NativeConnection.connect({ address: t.server.address });
  const worker = await Worker.create({ connection, taskQueue, workflowsPath, activities });
  await worker.runUntil(act).finally(() => connection.close());
}
