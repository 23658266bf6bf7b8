import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Connection } from '@temporalio/client';
import { retry } from '../dist/contract/retry';
import { DYNAMIC_CONFIG } from '../dist/worker/dev-server';
import { freePort } from '../dist/worker/ports';
import { awaitSearchAttributes } from '../dist/worker/search-attributes';

const HOST = '127.0.0.1';
const START_MS = 60_000;
const DATABASES = ['temporal', 'visibility'];

/** Temporal's production server, from the programs `server` and `sql` in the folder `programs`. */
export async function startTemporalOnPostgres(programs, folder, postgresUrl) {
  const { port, username } = new URL(postgresUrl);
  for (const name of DATABASES) {
    const flags = ['--plugin', 'postgres12', '--endpoint', HOST, '--port', port, '--user', username, '--db', name];
    const sql = (...command) => execFileSync(join(programs, 'sql'), [...flags, ...command], { stdio: 'pipe' });
    sql('create');
    sql('setup-schema', '--version', '0.0');
    sql('update-schema', '--schema-name', `postgresql/v12/${name}`);
  }

  const { file, address } = await configure(folder, postgresUrl);
  const server = spawn(join(programs, 'server'), ['--config-file', file, '--allow-no-auth', 'start'], {
    stdio: 'inherit',
  });
  const exited = once(server, 'exit');
  const kill = () => server.kill('SIGKILL');
  process.once('exit', kill);

  const connection = Connection.lazy({ address });
  const namespace = { namespace: 'default', workflowExecutionRetentionPeriod: { seconds: 86_400 } };
  await retry(() => connection.workflowService.registerNamespace(namespace), {
    delayMs: 250,
    deadline: Date.now() + START_MS,
  });
  const signal = AbortSignal.timeout(START_MS);
  await awaitSearchAttributes(connection, 'default', () => {}, signal);
  signal.throwIfAborted();
  await connection.close();
  return { address, stop: () => (kill(), exited) };
}

/** As the development configuration in Temporal's repository, with the dynamic settings of `holdline dev`. */
async function configure(folder, postgresUrl) {
  const write = (name, value) => (writeFileSync(join(folder, name), JSON.stringify(value)), join(folder, name));
  const { host: connectAddr, username: user } = new URL(postgresUrl);
  const datastoreOf = (databaseName) => ({
    sql: {
      pluginName: 'postgres12',
      databaseName,
      connectAddr,
      connectProtocol: 'tcp',
      user,
      maxConns: 20,
      maxIdleConns: 20,
    },
  });
  const services = {};
  for (const [index, name] of ['frontend', 'history', 'matching', 'worker'].entries()) {
    // The schema keeps a membership port as a smallint, which the ports that the system gives out do not fit.
    services[name] = {
      rpc: { grpcPort: await freePort(), membershipPort: await freePort(6_933 + index), bindOnIP: HOST },
    };
  }
  const address = `${HOST}:${services.frontend.rpc.grpcPort}`;
  const dynamic = DYNAMIC_CONFIG.map((setting) => setting.split('=')).map(([key, value]) => [
    key,
    [{ value: JSON.parse(value) }],
  ]);

  const file = write('temporal.yaml', {
    log: { level: 'fatal' },
    persistence: {
      defaultStore: 'temporal',
      visibilityStore: 'visibility',
      numHistoryShards: 4,
      datastores: Object.fromEntries(DATABASES.map((name) => [name, datastoreOf(name)])),
    },
    global: { membership: { broadcastAddress: HOST } },
    services,
    clusterMetadata: {
      failoverVersionIncrement: 10,
      masterClusterName: 'active',
      currentClusterName: 'active',
      clusterInformation: { active: { enabled: true, initialFailoverVersion: 1, rpcAddress: address } },
    },
    dynamicConfigClient: { filepath: write('dynamic.yaml', Object.fromEntries(dynamic)), pollInterval: '60s' },
  });
  return { file, address };
}
