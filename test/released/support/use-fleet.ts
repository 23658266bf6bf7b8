import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startTestServer, type TestServer } from 'holdline/testing';
import { newDatabase } from '../../support/databases';
import { startDeployment } from './deployment';
import type { StoreKind } from './store-file';

/** The stores that this machine has. */
export const STORES: StoreKind[] = process.env.TEST_POSTGRES ? ['sqlite', 'postgres'] : ['sqlite'];

/** Shares a Temporal development server among a file's deployments. Their conversations need distinct ids. */
export function useFleet() {
  let server: TestServer;
  let folder: string;
  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), 'holdline-'));
    server = await startTestServer({ skipTime: false });
  });
  afterAll(async () => {
    await server.stop();
    rmSync(folder, { recursive: true });
  });

  return {
    async deploy(store: StoreKind) {
      const databaseUrl = await newDatabase(folder, store);
      return startDeployment({ address: server.address, databaseUrl, taskQueue: randomUUID() });
    },
    cancel: (workflowId: string) => server.temporal.workflow.getHandle(workflowId).cancel(),
  };
}
