import { execFileSync } from 'node:child_process';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import which from 'which';

const DEBIAN = '/usr/lib/postgresql';

/** The folder with PostgreSQL's server programs, if this machine has them. */
export function postgresFolder() {
  const onPath = which.sync('initdb', { nothrow: true });
  const debian = existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, 'bin')) : [];
  return onPath ? dirname(onPath) : debian.findLast((folder) => existsSync(join(folder, 'initdb')));
}

/** A PostgreSQL server of its own on loopback, in a temporary folder. */
export function startPostgres(port, { durable = false } = {}) {
  const data = mkdtempSync(join(tmpdir(), 'holdline-postgres-'));
  // PostgreSQL refuses to run as root.
  const id = (flag) => Number(execFileSync('id', [flag, 'nobody']));
  const user = process.getuid() === 0 ? { uid: id('-u'), gid: id('-g') } : undefined;
  if (user) chownSync(data, user.uid, user.gid);
  const run = (program, ...args) =>
    execFileSync(join(postgresFolder(), program), ['-D', data, ...args], { ...user, cwd: data, stdio: 'ignore' });

  run('initdb', '--username=holdline', '--auth=trust', '--encoding=UTF8', '--no-sync');
  const options = `-p ${port} -h 127.0.0.1 -k "" -c fsync=${durable} -c max_connections=200`;
  const start = () => run('pg_ctl', '-o', options, '-l', join(data, 'log'), 'start');
  const crash = () => run('pg_ctl', '-m', 'immediate', 'stop');
  start();
  return {
    url: `postgres://holdline@127.0.0.1:${port}/postgres`,
    start,
    crash,
    stop() {
      if (existsSync(join(data, 'postmaster.pid'))) crash();
      rmSync(data, { recursive: true });
    },
  };
}
