import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import Database from 'better-sqlite3';
import { newDatabase, query } from '../../support/databases';

export const STORE_KINDS = ['sqlite', 'postgres'] as const;
export type StoreKind = (typeof STORE_KINDS)[number];

/** Where a release's store is kept, and what that release read from it. */
export function storeFiles(commit: string, kind: StoreKind) {
  const folder = join(__dirname, '..', commit);
  return {
    store: join(folder, kind === 'sqlite' ? 'sqlite.db.gz' : 'postgres.sql.gz'),
    readings: join(folder, `${kind}.readings.json.gz`),
  };
}

/** The store is copied before `read` is called, since a report brings the tallies up to date. */
export async function saveStore(commit: string, kind: StoreKind, databaseUrl: string, read: () => Promise<unknown>) {
  const files = storeFiles(commit, kind);
  const content = kind === 'sqlite' ? copySqlite(databaseUrl) : dumpPostgres(databaseUrl);
  const readings = await read();
  writeFileSync(files.store, gzipSync(content, { level: 9 }), { flag: 'wx' });
  writeFileSync(files.readings, gzipSync(JSON.stringify(readings, null, 1), { level: 9 }), { flag: 'wx' });
}

/** The URL of a new copy of a release's store. */
export async function copyStore(commit: string, kind: StoreKind, folder: string): Promise<string> {
  const content = gunzipSync(readFileSync(storeFiles(commit, kind).store));
  const databaseUrl = await newDatabase(folder, kind);
  if (kind === 'sqlite') writeFileSync(pathOf(databaseUrl), content);
  else await query(databaseUrl, content.toString());
  return databaseUrl;
}

export function savedReadings(commit: string, kind: StoreKind) {
  return JSON.parse(gunzipSync(readFileSync(storeFiles(commit, kind).readings)).toString());
}

/** Runs a statement that suits both kinds of store. */
export async function execute(databaseUrl: string, statement: string): Promise<void> {
  if (!databaseUrl.startsWith('sqlite:')) return void (await query(databaseUrl, statement));
  new Database(pathOf(databaseUrl)).exec(statement).close();
}

function pathOf(databaseUrl: string) {
  return databaseUrl.slice('sqlite:'.length);
}

/** Includes what is still in the write-ahead log. */
function copySqlite(databaseUrl: string) {
  const database = new Database(pathOf(databaseUrl));
  try {
    return database.serialize();
  } finally {
    database.close();
  }
}

/** Plain SQL without psql's own commands, so that any driver can load it. */
function dumpPostgres(databaseUrl: string) {
  const flags = ['--inserts', '--no-owner', '--no-privileges'];
  const dump = execFileSync('pg_dump', [...flags, databaseUrl], { encoding: 'utf8' });
  return dump.replace(/^\\(un)?restrict .*\n/gm, '');
}
