// Run with `npm run record-stores -- <commit>`. Keeps a SQLite and a PostgreSQL store that the commit has written.
import { existsSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startTestServer } from 'holdline/testing';
import { freePort } from '../../worker/ports';
import { newDatabase } from '../support/databases';
import { startPostgres } from '../support/postgres.mjs';
import { buildRelease } from './build-release';
import { startDeployment } from './support/deployment';
import { fillStore } from './support/fill-store';
import { readStore } from './support/read-store';
import { saveStore, STORE_KINDS, storeFiles, type StoreKind } from './support/store-file';

async function record(commit: string, build: string, kind: StoreKind, folder: string) {
  const server = await startTestServer({ skipTime: false });
  const databaseUrl = await newDatabase(folder, kind);
  const shop = await startDeployment({ address: server.address, databaseUrl, taskQueue: 'holdline' });
  try {
    const client = await fillStore(shop, build, server.temporal);
    await saveStore(commit, kind, databaseUrl, () => readStore(client));
    console.log(`Wrote ${storeFiles(commit, kind).store}`);
  } finally {
    await shop.stop();
    await server.stop();
  }
}

async function main(commit: string | undefined) {
  if (!commit) throw new Error('Name the commit: npm run record-stores -- <commit>');
  const existing = STORE_KINDS.flatMap((kind) => Object.values(storeFiles(commit, kind))).find(existsSync);
  if (existing) throw new Error(`${existing} exists. What a release wrote is never recorded again.`);

  const build = await buildRelease(commit);
  mkdirSync(join(__dirname, commit), { recursive: true });
  const postgres = startPostgres(await freePort());
  process.env.TEST_POSTGRES = postgres.url;
  const folder = mkdtempSync(join(tmpdir(), 'holdline-stores-'));
  try {
    for (const kind of STORE_KINDS) await record(commit, build, kind, folder);
  } finally {
    postgres.stop();
    rmSync(folder, { recursive: true });
  }
}

main(process.argv[2]).catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
