import type { Kysely } from 'kysely';
import { addRepeatGuards } from './repeat-guards';

const PARTS = [addRepeatGuards];

export async function addVersion03(db: Kysely<unknown>): Promise<void> {
  for (const add of PARTS) await add(db);
}
