import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client, Connection } from '@temporalio/client';
import { startDevServer } from '../dist/worker/dev-server';
import { freePort } from '../dist/worker/ports';
import { startPostgres } from '../test/support/postgres.mjs';
import { enforceCaps } from './caps';
import { startClaude } from './claude';
import { startTemporalOnPostgres } from './temporal-on-postgres';

const TEMPORARY = tmpdir();

let isInterrupted = false;
/** The servers are in process groups of their own, and would outlive Ctrl-C. */
const interruption = new Promise((resolve) =>
  ['SIGINT', 'SIGTERM'].forEach((signal) => process.on(signal, resolve)),
).then(() => {
  isInterrupted = true;
  return Promise.reject(new Error('the benchmark was interrupted'));
});
interruption.catch(() => {});

/** `postgresUrl` is there if `programs` is. */
function startTemporal({ address, programs }, folder, postgresUrl) {
  if (programs) return startTemporalOnPostgres(programs, folder, postgresUrl);
  return address ? { address, stop() {} } : startDevServer(folder);
}

/** Runs one part under the caps, with servers of its own. A part that fails or is stopped is reported, and gives nothing. */
export async function onStage(name, setting, part) {
  const { programs, caps: limits, withPostgres = false, files } = setting;
  const folder = mkdtempSync(join(TEMPORARY, 'holdline-bench-'));
  // PostgreSQL may run as another user.
  chmodSync(folder, 0o711);
  const caps = enforceCaps(folder, limits);
  const started = [];
  const keep = (server) => (started.unshift(server), server);
  async function newPostgres() {
    const port = await freePort();
    // So that it keeps its data where the cap on disk sees it.
    process.env.TMPDIR = folder;
    return keep(startPostgres(port, { durable: true, files })).url;
  }
  try {
    // One of its own, so that its commits and its log are counted apart from Holdline's.
    const temporalPostgresUrl = programs && (await newPostgres());
    const { address } = keep(await startTemporal(setting, folder, temporalPostgresUrl));
    const server = { address, temporal: new Client({ connection: Connection.lazy({ address }) }) };
    const postgresUrl = withPostgres ? await newPostgres() : undefined;
    const stage = { folder, server, caps, postgresUrl, temporalPostgresUrl, claude: await startClaude() };
    return await Promise.race([part(stage), caps.passed, interruption]);
  } catch (error) {
    console.log(`${name} was stopped: ${error.message}`);
    process.exitCode = 1;
  } finally {
    caps.end();
    for (const server of started) await server.stop();
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    if (isInterrupted) process.exit(1);
  }
}
