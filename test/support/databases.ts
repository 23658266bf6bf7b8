import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { Client } from 'pg';

/** `TEST_STORE=postgres` runs every conversation test on PostgreSQL. */
export const ON_POSTGRES = process.env.TEST_STORE === 'postgres';

export async function query(url, text, values = undefined) {
  const client = new Client(url);
  await client.connect();
  return (await client.query(text, values).finally(() => client.end())).rows;
}

/** The URL of an empty database. */
export async function newDatabase(folder, kind = ON_POSTGRES ? 'postgres' : 'sqlite') {
  const name = `test_${randomBytes(8).toString('hex')}`;
  if (kind === 'sqlite') return `sqlite:${join(folder, `${name}.db`)}`;
  await query(process.env.TEST_POSTGRES, `create database ${name}`);
  return process.env.TEST_POSTGRES.replace(/postgres$/, name);
}
