import { hostname } from 'node:os';
import type { Workflows } from './workflows';

/** Workers of release 0.1.0 have Temporal's default identity, without this. */
const MARK = ' holdline/2';

export const workerIdentity = () => `${process.pid}@${hostname()}${MARK}`;

export const isFirstReleaseWorker = (identity: string) => !identity.includes(MARK);

/** The identity of a worker of release 0.1.0 on the task queue. Temporal may list one for five minutes after it stops. */
export async function findFirstReleaseWorker(workflows: Workflows): Promise<string | undefined> {
  return (await workflows.pollers()).find(isFirstReleaseWorker);
}
