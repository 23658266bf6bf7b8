import type { Db } from './schema';

export interface Lease {
  workerId: string;
  taskQueue: string;
  endsAt: Date;
}

export interface ListedAgent {
  name: string;
  attachments?: boolean;
}

/** Lets programs that do not load the agent module know which agents there are. */
export async function leaseAgents(
  db: Db,
  agents: ListedAgent[],
  { workerId, taskQueue, endsAt }: Lease,
): Promise<void> {
  const ends_at = endsAt.toISOString();
  await db
    .insertInto('holdline_agent_leases')
    .values(
      agents.map(({ name, attachments }) => ({
        agent: name,
        worker_id: workerId,
        task_queue: taskQueue,
        ends_at,
        takes_files: attachments ? 1 : 0,
      })),
    )
    .onConflict((conflict) =>
      conflict
        .columns(['agent', 'worker_id'])
        .doUpdateSet((row) => ({ ends_at, takes_files: row.ref('excluded.takes_files') })),
    )
    .execute();
  await db
    .insertInto('holdline_agents')
    .values(agents.map(({ name }) => ({ name })))
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

export async function listAgents(db: Db): Promise<string[]> {
  return (await db.selectFrom('holdline_agents').select('name').orderBy('name').execute()).map(({ name }) => name);
}

export async function hasRunningWorker(db: Db, taskQueue: string): Promise<boolean> {
  const running = leased(db).where('task_queue', '=', taskQueue).where('ends_at', '>', new Date().toISOString());
  return (await running.limit(1).execute()).length > 0;
}

/** Whether a running worker has the agent with `attachments`. While none runs, the last one to stop decides. */
export async function takesFiles(db: Db, agent: string): Promise<boolean> {
  const leases = await leased(db)
    .select(['ends_at', 'takes_files'])
    .where('agent', '=', agent)
    .orderBy('ends_at', 'desc')
    .execute();
  const now = new Date().toISOString();
  return leases.some(({ ends_at, takes_files }, index) => takes_files === 1 && (index === 0 || ends_at > now));
}

/** Those that only workers of release 0.1.0 have served. */
export async function agentsWithoutLease(db: Db): Promise<string[]> {
  const rows = await db.selectFrom('holdline_agents').select('name').where('name', 'not in', leased(db)).execute();
  return rows.map(({ name }) => name);
}

/** Whether a worker has served the store from a task queue without this prefix. The store need not be migrated. */
export async function isServedFromOtherQueues(db: Db, prefix: string): Promise<boolean> {
  const tables = await db.introspection.getTables();
  if (!tables.some(({ name }) => name === 'holdline_agent_leases')) return true;
  const others = await leased(db).where('task_queue', 'not like', `${prefix}%`).limit(1).execute();
  return others.length > 0 || (await agentsWithoutLease(db)).length > 0;
}

/** The agents with a lease on the task queue that ended before `time`. */
export async function agentsWithEndedLease(db: Db, taskQueue: string, time: Date): Promise<string[]> {
  const ended = leased(db).distinct().where('task_queue', '=', taskQueue).where('ends_at', '<', time.toISOString());
  return (await ended.execute()).map(({ agent }) => agent);
}

/** Drops those leases of an agent, and unlists it if it then has none on any task queue. */
export async function dropEndedLeases(db: Db, agent: string, taskQueue: string, time: Date): Promise<void> {
  await db.transaction().execute(async (db) => {
    await db
      .deleteFrom('holdline_agent_leases')
      .where('agent', '=', agent)
      .where('task_queue', '=', taskQueue)
      .where('ends_at', '<', time.toISOString())
      .execute();
    await db.deleteFrom('holdline_agents').where('name', '=', agent).where('name', 'not in', leased(db)).execute();
  });
}

function leased(db: Db) {
  return db.selectFrom('holdline_agent_leases').select('agent');
}
