import Database from 'better-sqlite3';
import type { Recording } from './recording';

/** Makes every query of a table fail while `act` runs. */
export async function withoutTable(t: Recording, table: string, act: () => Promise<unknown>): Promise<void> {
  rename(t.databaseFile, table, 'away');
  await act();
  rename(t.databaseFile, 'away', table);
}

function rename(file: string, from: string, to: string) {
  const database = new Database(file);
  database.exec(`alter table ${from} rename to ${to}`);
  database.close();
}
