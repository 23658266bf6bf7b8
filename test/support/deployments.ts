import { randomUUID } from 'node:crypto';
import { Migrator } from 'kysely';
import { connect } from 'holdline/client';
import { reply, startFakeClaude } from 'holdline/testing';
import { startWorker } from 'holdline/worker';
import { resolveSettings } from '../../client/settings';
import { Workflows } from '../../client/temporal/workflows';
import { migrations } from '../../store/migrations/all';
import { openPostgres } from '../../store/backends/postgres';
import { openSqlite } from '../../store/backends/sqlite';
import { Store } from '../../store/store';
import { Cleanups } from '../../worker/cleanups';
import { newDatabase } from './databases';
import { agentWith } from './harness';

/** Makes deployments on one Temporal server, and closes them after each test. */
export function useDeployments(temporal, shell) {
  const cleanups = new Cleanups();
  afterEach(() => cleanups.run());

  /** A client, with a new store and task queue unless they are given. No worker runs until `work` starts one. */
  return async function deploy(given = {}) {
    const settings = {
      temporal: { address: temporal.server.address },
      databaseUrl: await newDatabase(shell.folder),
      taskQueue: randomUUID(),
      ...given,
    };
    const [client, store] = [await connect(settings), await Store.open(settings.databaseUrl)];
    const workflows = new Workflows(resolveSettings(settings));
    cleanups.add(
      () => workflows.close(),
      () => client.close(),
      () => store.close(),
    );

    async function work(agentOptions = {}, { respond = () => reply('Hello.'), ...workerOptions } = {}) {
      const claude = await startFakeClaude({ respond });
      cleanups.add(claude.close);
      const agents = agentWith({ client: claude.client, ...agentOptions });
      const worker = await startWorker({ ...settings, ...workerOptions, agents });
      cleanups.add(worker.stop);
      return worker;
    }
    const open = (id = undefined) => client.start({ agent: 'support', principal: { id: 'ada' }, id });
    return { settings, client, store, work, open, cleanups, internals: { store, workflows } };
  };
}

export const openAsFirstRelease = (url) => openAsRelease(url, '0001_conversations');

/** Gives an empty database the schema of the release with that migration, and leaves it open. */
export async function openAsRelease(url, migration) {
  const backend = url.startsWith('sqlite:') ? await openSqlite(url.slice('sqlite:'.length)) : openPostgres(url);
  await new Migrator({
    db: backend.db,
    provider: { getMigrations: async () => migrations },
    migrationTableName: 'holdline_migrations',
    migrationLockTableName: 'holdline_migrations_lock',
  }).migrateTo(migration);
  return backend;
}

export async function eventsOf(chat) {
  const events = [];
  for await (const event of chat.events({ follow: false })) events.push(event);
  return events;
}
