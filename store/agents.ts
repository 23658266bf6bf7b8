import { sql } from 'kysely';
import type { StaffTool } from '../contract/staff-tools';
import type { Db, Tables } from './schema';

type Lease = Pick<Tables['holdline_agent_leases'], 'worker_id' | 'task_queue' | 'ends_at' | 'stopped_at'>;

/** What a client has to know of an agent to change its controls. */
export interface Controllable {
  tools: string[];
  /** Those of `notify` that hear of a change. */
  members: string[];
}

interface ListedAgent {
  name: string;
  attachments?: boolean;
  staffTools?: StaffTool[];
  controllable?: Controllable;
}

/** Lets programs that do not load the agent module know which agents there are. */
export async function leaseAgents(db: Db, agents: ListedAgent[], lease: Lease): Promise<void> {
  await db
    .insertInto('holdline_agent_leases')
    .values(
      agents.map(({ name, attachments, staffTools, controllable }) => ({
        ...lease,
        agent: name,
        takes_files: attachments ? 1 : 0,
        staff_tools: staffTools && JSON.stringify(staffTools),
        controls: controllable && JSON.stringify(controllable),
      })),
    )
    .onConflict((conflict) =>
      conflict.columns(['agent', 'worker_id']).doUpdateSet((row) => ({
        ends_at: lease.ends_at,
        stopped_at: lease.stopped_at,
        takes_files: row.ref('excluded.takes_files'),
        staff_tools: row.ref('excluded.staff_tools'),
        controls: row.ref('excluded.controls'),
      })),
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

/** As the worker that was heard from last has them. */
export async function readStaffTools(db: Db, agent: string): Promise<StaffTool[]> {
  const lease = await leased(db)
    .select('staff_tools')
    .where('agent', '=', agent)
    .orderBy('ends_at', 'desc')
    .limit(1)
    .executeTakeFirst();
  return JSON.parse(lease?.staff_tools ?? '[]') as StaffTool[];
}

/** By agent, as any of its workers has it, since two versions may run side by side. */
export async function listControllable(db: Db): Promise<Map<string, Controllable>> {
  const rows = await db
    .selectFrom('holdline_agents')
    .leftJoin('holdline_agent_leases', 'agent', 'name')
    .select(['name', 'controls'])
    .orderBy('name')
    .execute();
  const agents = new Map<string, Controllable>();
  for (const { name, controls } of rows) {
    const versions = [agents.get(name) ?? [], controls ? (JSON.parse(controls) as Controllable) : []].flat();
    const all = (part: keyof Controllable) => [...new Set(versions.flatMap((version) => version[part]))];
    agents.set(name, { tools: all('tools'), members: all('members') });
  }
  return agents;
}

/** See `worker/released-agents.ts`. */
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

/**
 * Drops the task queue's leases that ended before `time`, and unlists their agents if they then have none on any queue.
 * By `stopped_at`, it spares those that have only run out.
 */
export async function dropEndedLeases(
  db: Db,
  taskQueue: string,
  by: 'ends_at' | 'stopped_at',
  time: string,
): Promise<void> {
  const hasEnded = sql<boolean>`task_queue = ${taskQueue} and ${sql.ref(by)} < ${time}`;
  for (const { agent } of await leased(db).distinct().where(hasEnded).execute()) {
    await db.transaction().execute(async (db) => {
      await db.deleteFrom('holdline_agent_leases').where('agent', '=', agent).where(hasEnded).execute();
      await db.deleteFrom('holdline_agents').where('name', '=', agent).where('name', 'not in', leased(db)).execute();
    });
  }
}

function leased(db: Db) {
  return db.selectFrom('holdline_agent_leases').select('agent');
}
