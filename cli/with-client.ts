import { existsSync } from 'node:fs';
import { connect, type Client } from '../client';
import { DEV_FOLDER } from '../client/settings';

export async function withClient(work: (client: Client) => Promise<void>): Promise<void> {
  if (!process.env.HOLDLINE_DATABASE_URL && !existsSync(DEV_FOLDER)) {
    throw new Error('There is no store here. Run this where "holdline dev" runs, or set HOLDLINE_DATABASE_URL.');
  }
  const client = await connect();
  try {
    await work(client);
  } finally {
    await client.close();
  }
}
