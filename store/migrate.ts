import { Migrator, type Migration } from 'kysely';
import { additions } from './additions/all';
import { migrations } from './migrations';
import type { Db } from './schema';

type MigrationTable = 'holdline_migrations' | 'holdline_additions';

const ALREADY_APPLIED: Migration = { up: () => Promise.resolve() };

/** Brings the schema up to date. A newer release's additions are no obstacle, and its other migrations are. */
export async function migrate(db: Db): Promise<void> {
  refuseNewer(await applied(db, 'holdline_migrations'));
  await apply(db, 'holdline_migrations', migrations);

  const known = (await applied(db, 'holdline_additions')).map((name) => [name, ALREADY_APPLIED] as const);
  await apply(db, 'holdline_additions', { ...Object.fromEntries(known), ...additions });
}

/** Refuses a database that is no store, or one that this release cannot read. It changes nothing. */
export async function checkReadable(db: Db): Promise<void> {
  const tables = await db.introspection.getTables();
  if (!tables.some(({ name }) => name === 'holdline_conversations')) {
    throw new Error('it has no tables of Holdline, so name the database that the workers use');
  }
  refuseNewer(await applied(db, 'holdline_migrations'));
}

function refuseNewer(names: string[]): void {
  const newer = names.find((name) => !(name in migrations));
  if (newer) throw new Error(`a newer Holdline has migrated it to ${newer}, so upgrade this one`);
}

async function apply(db: Db, table: MigrationTable, all: Record<string, Migration>): Promise<void> {
  const { error } = await new Migrator({
    db,
    provider: { getMigrations: () => Promise.resolve(all) },
    migrationTableName: table,
    migrationLockTableName: 'holdline_migrations_lock',
  }).migrateToLatest();
  if (error) throw error as Error;
}

/** None, in a store that has no such table yet. */
async function applied(db: Db, table: MigrationTable): Promise<string[]> {
  const rows = await db
    .selectFrom(table)
    .select('name')
    .execute()
    .catch(() => []);
  return rows.map(({ name }) => name);
}
