import { execFile, execFileSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { poll } from '../../contract/retry';
import { freePort } from '../../worker/ports';
import { query } from '../support/databases';
import { postgresFolder, serverFolder } from '../support/postgres.mjs';

/** Clients reach the standby for this long before it is promoted, and can only read. */
const READ_ONLY_MS = 2_000;

/** PostgreSQL at one address, whichever server is behind it. Nothing here blocks the process, which also plays Claude. */
export async function startDatabase() {
  const port = await freePort();
  const url = `postgres://holdline@127.0.0.1:${port}/postgres`;
  let primary = makeServer();
  await primary.run('initdb', '--username=holdline', '--auth=trust', '--encoding=UTF8', '--no-sync');
  await primary.start(port);

  async function untilStandby(condition: string) {
    const look = async () => (await query(url, `select 1 from pg_stat_replication where ${condition}`)).length > 0;
    if (!(await poll(look, { delayMs: 100, deadline: Date.now() + 60_000 })))
      throw new Error(`No standby came to have ${condition}.`);
  }

  async function addSynchronousStandby() {
    const standby = makeServer();
    await standby.run('pg_basebackup', '--dbname', url, '--checkpoint=fast', '--no-sync', '--no-manifest');
    standby.write('standby.signal', '');
    await standby.start(await freePort(), `-c primary_conninfo=${url}`);
    await untilStandby("state = 'streaming'");
    await query(url, "alter system set synchronous_standby_names = '*'");
    await query(url, 'select pg_reload_conf()');
    await untilStandby("sync_state = 'sync'");
    // Each process takes up the setting in its own time, and its commits until then have not waited.
    await setTimeout(1_000);
    const [{ lsn }] = await query(url, 'select pg_current_wal_flush_lsn() as lsn');
    await untilStandby(`flush_lsn >= '${lsn}'`);
    return standby;
  }

  return {
    url,
    start: () => primary.start(port),
    crash: () => primary.run('pg_ctl', '-m', 'immediate', 'stop'),
    dumpTo: (file: string) => promisify(execFile)(join(postgresFolder(), 'pg_dump'), ['-Fc', '-f', file, url]),
    /** The primary is lost with its files. A server takes another port only when it starts, so the standby is restarted. */
    async failOver() {
      const standby = await addSynchronousStandby();
      primary.destroy();
      primary = standby;
      await standby.run('pg_ctl', '-m', 'fast', 'stop');
      await standby.start(port);
      await setTimeout(READ_ONLY_MS);
      await standby.run('pg_ctl', 'promote');
    },
  };
}

function makeServer() {
  const { folder, user, write } = serverFolder('postgres');
  const command = (program: string, ...args: string[]) =>
    [join(postgresFolder(), program), ['-D', folder, ...args], { ...user, cwd: folder }] as const;
  const run = (program: string, ...args: string[]) => promisify(execFile)(...command(program, ...args));
  function destroy() {
    process.off('exit', destroy);
    if (existsSync(join(folder, 'postmaster.pid'))) execFileSync(...command('pg_ctl', '-m', 'immediate', 'stop'));
    rmSync(folder, { recursive: true });
  }
  process.once('exit', destroy);
  const start = (port: number, more = '') =>
    run('pg_ctl', '-o', `-p ${port} -h 127.0.0.1 -k "" ${more}`, '-l', join(folder, 'log'), '-t', '300', 'start');
  return { run, write, start, destroy };
}
