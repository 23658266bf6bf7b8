import { Migrator, type Migration } from 'kysely';
import { revokePublicAccess } from '../backends/revoke-public-access';
import { migrations } from './all';
import type { Db } from '../schema';

/** Brings the schema up to date, or refuses a store that a newer release has migrated. */
export async function migrate(db: Db): Promise<void> {
  await refuseNewer(db);
  const { error } = await new Migrator({
    db,
    provider: { getMigrations: () => Promise.resolve(Object.fromEntries(Object.entries(migrations).map(keptPrivate))) },
    migrationTableName: 'holdline_migrations',
    migrationLockTableName: 'holdline_migrations_lock',
  }).migrateToLatest();
  // At every start, for the tables that Kysely makes outside a migration, and for what was granted since.
  await db
    .transaction()
    .execute(revokePublicAccess)
    .catch((failure: unknown) => Promise.reject((error ?? failure) as Error));
  if (error) throw error as Error;
}

/** What a migration creates is never open to the public, not even for a moment. */
function keptPrivate([name, migration]: [string, Migration]): [string, Migration] {
  return [name, { up: (db) => migration.up(db).then(() => revokePublicAccess(db)) }];
}

/** Refuses a database that is no store, or one that this release cannot read. It changes nothing. */
export async function checkReadable(db: Db): Promise<void> {
  const tables = await db.introspection.getTables();
  if (!tables.some(({ name }) => name === 'holdline_conversations')) {
    throw new Error('it has no tables of Holdline, so name the database that the workers use');
  }
  await refuseNewer(db);
}

async function refuseNewer(db: Db): Promise<void> {
  // A new store has no such table yet.
  const applied = await db
    .selectFrom('holdline_migrations')
    .select('name')
    .execute()
    .catch(() => []);
  const newer = applied.find(({ name }) => !(name in migrations));
  if (newer) throw new Error(`a newer Holdline has migrated it to ${newer.name}, so upgrade this one`);
}
