import type { Db } from './schema';

/** Lets programs that do not load the agent module know which agents there are. */
export async function registerAgents(db: Db, names: string[]): Promise<void> {
  await db
    .insertInto('holdline_agents')
    .values(names.map((name) => ({ name })))
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

export async function listAgents(db: Db): Promise<string[]> {
  return (await db.selectFrom('holdline_agents').select('name').orderBy('name').execute()).map(({ name }) => name);
}
