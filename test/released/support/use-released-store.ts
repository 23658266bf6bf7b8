import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connect, type Client } from 'holdline/client';
import { startTestServer, type TestServer } from 'holdline/testing';
import { startDeployment, type Deployment } from './deployment';
import { THIS_BUILD } from './install';
import { copyStore, type StoreKind } from './store-file';

/** Runs this build on a copy of a release's store. Temporal knows none of its runs, so each is restored from its snapshot. */
export function useReleasedStore(commit: string, kind: StoreKind) {
  let folder: string;
  let server: TestServer;
  const t = {
    address: '',
    shop: undefined as Deployment,
    client: undefined as Client,

    /** Starts a run, and gives it nothing new to read. */
    async wake(id: string) {
      const { agent, principal } = await t.client.conversation(id).export();
      return t.client.start({ agent, principal, id });
    },

    requestsWith: (text: string) =>
      t.shop.claude.requests.map(({ body }) => body).filter(({ messages }) => JSON.stringify(messages).includes(text)),
  };

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), 'holdline-'));
    server = await startTestServer({ skipTime: false });
    const address = (t.address = server.address);
    const settings = { databaseUrl: await copyStore(commit, kind, folder), taskQueue: 'holdline' };
    t.shop = await startDeployment({ address, ...settings });
    t.client = await connect({ temporal: { address }, ...settings });
    await t.shop.startWorker(THIS_BUILD);
  });
  afterEach(() => expect(t.shop.claude.problems.splice(0)).toEqual([]));
  afterAll(async () => {
    await t.client?.close();
    await t.shop?.stop();
    await server?.stop();
    rmSync(folder, { recursive: true });
  });
  return t;
}
