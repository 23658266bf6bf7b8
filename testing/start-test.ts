import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Agent, Principal } from '../agent';
import { connect } from '../client';
import { startWorker, type WorkerOptions } from '../worker';
import { AgentTest, failOnProblems } from './agent-test';
import { endWorkflow } from './end-workflow';
import { startFakeClaude, type FakeClaude, type FakeClaudeOptions } from './fake-claude/server';
import { startTestServer, type TestServer } from './test-server';

export interface TestOptions extends FakeClaudeOptions {
  agent: Agent;
  /** Default: `{ id: 'customer' }`. */
  principal?: Principal;
  /** A server that several tests share, which saves each a second or two. */
  server?: TestServer;
  worker?: Omit<WorkerOptions, 'agents' | 'temporal'>;
}

/** Starts Temporal, a store, a worker and the fake Claude, and a conversation with `agent`. */
export async function startTest(options: TestOptions): Promise<AgentTest> {
  const { agent, principal = { id: 'customer' } } = options;
  const cleanups: (() => unknown)[] = [];
  const cleanUp = async () => {
    for (let cleanup; (cleanup = cleanups.pop());) await cleanup();
  };

  try {
    const claude = await startFakeClaude(options);
    const server = options.server ?? (await startTestServer());
    if (!options.server) cleanups.push(server.stop);
    const folder = mkdtempSync(join(tmpdir(), 'holdline-test-'));
    cleanups.push(() => rmSync(folder, { recursive: true }));

    const settings = {
      temporal: { address: server.address },
      databaseUrl: `sqlite:${join(folder, 'holdline.db')}`,
      taskQueue: randomUUID(),
      // The time-skipping server never takes a cached conversation away from a worker that has gone.
      ...(server.skipsTime && { maxCachedWorkflows: 0 }),
      ...options.worker,
    };
    const client = await connect(settings);
    cleanups.push(() => client.close());
    const run = (agent: Agent) => startWorker({ ...settings, agents: { ...agent, client: claude.client } });
    let worker = await run(agent);
    const deploy = async (next: Agent) => {
      await worker.stop();
      worker = await run(next);
    };
    cleanups.push(() => worker.stop(), claude.close);
    cleanups.push(async () => {
      for (const { id } of options.server ? await client.conversations({ limit: 10_000 }) : []) {
        await endWorkflow(server.temporal.workflow.getHandle(client.conversation(id).workflowId)).catch(
          () => undefined,
        );
      }
    });

    const chat = await client.start({ agent: agent.name, principal });
    return new AgentTest(chat, client, claude, server, deploy, () => cleanUp().then(() => checkAllPlayed(claude)));
  } catch (error) {
    await cleanUp();
    throw error;
  }
}

function checkAllPlayed(claude: FakeClaude): void {
  failOnProblems(claude);
  const left = claude.fixtures.splice(0);
  if (left.length === 0) return;
  const last = claude.requests.at(-1)?.body.messages.at(-1);
  throw new Error(
    `${left.length} of the fixtures were never played, from ${JSON.stringify(left[0])}. ${last ? `The last request ended with ${JSON.stringify(last)}` : 'Claude got no request.'}`,
  );
}
