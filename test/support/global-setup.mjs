import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import which from 'which';
import { Store } from '../../dist/store/store.js';
import { prepareTestServer, startTestServer } from '../../dist/testing/index.js';
import { freePort } from '../../dist/worker/ports.js';
import { temporalCli } from '../../dist/worker/programs.js';
import { pgBouncerProgram, postgresFolder, startPgBouncer, startPostgres } from './postgres.mjs';

/** Gets the servers, and finds the browsers, before any test's clock starts. */
export default async function globalSetup() {
  const { skipsTime } = await prepareTestServer();
  process.env.TEMPORAL_CLI = await temporalCli();
  process.env.SKIPS_TIME = String(skipsTime);
  if (!skipsTime) lack("Temporal's time-skipping server", 'Tests use the development server and short durations.');

  const temporal = await startTestServer();
  process.env.TEST_TEMPORAL = temporal.address;

  process.env.CHROMIUM ||= findProgram('chromium', 'chromium-browser', 'google-chrome');
  if (!process.env.CHROMIUM) lack('Chromium', 'The browser tests are skipped. Set CHROMIUM to its path to run them.');

  process.env.FIREFOX ||= findProgram('firefox-esr', 'firefox');
  if (!process.env.FIREFOX) lack('Firefox', 'Its test is skipped. Set FIREFOX to its path to run it.');

  const postgres = postgresFolder() && startPostgres(await freePort());
  if (postgres) process.env.TEST_POSTGRES = postgres.url;
  else lack('PostgreSQL', 'Its tests are skipped. Put initdb on PATH to run them.');

  const pgBouncer = postgres && pgBouncerProgram() && (await startPgBouncer(await freePort(), postgres.url));
  if (pgBouncer) process.env.TEST_PGBOUNCER = pgBouncer.url;
  else lack('PgBouncer', 'Its tests are skipped. Put pgbouncer and initdb on PATH to run them.');

  // The stores that `newStore` copies.
  const folder = (process.env.TEST_STORES = mkdtempSync(join(tmpdir(), 'holdline-stores-')));
  await migrate(`sqlite:${join(folder, 'migrated.db')}`);
  if (postgres) {
    const client = new pg.Client(postgres.url);
    await client.connect();
    await client.query('create database migrated').finally(() => client.end());
    await migrate(postgres.url.replace(/postgres$/, 'migrated'));
  }

  return async () => {
    await temporal.stop();
    await pgBouncer?.stop();
    postgres?.stop();
    rmSync(folder, { recursive: true });
  };
}

const migrate = async (url) => (await Store.open(url)).close();

function findProgram(...names) {
  return names.map((name) => which.sync(name, { nothrow: true })).find(Boolean) ?? '';
}

function lack(what, consequence) {
  if (process.env.CI) throw new Error(`${what} is not available, and CI has to use it.`);
  console.warn(`\n${what} is not available. ${consequence}`);
}
