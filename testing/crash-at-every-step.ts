import type { Around } from '../activities';
import type { Agent, Tool } from '../agent';
import { Cleanups } from '../worker/cleanups';
import type { AgentTest } from './agent-test';
import { launchTest, type TestOptions } from './start-test';
import { startTestServer, type TestServer } from './test-server';
import { mapTools, simulatedCrash } from './wrap-agent';

/** Makes a fresh backend, plays a conversation through `start`, and asserts on the backend. */
type Scenario = (start: (options: TestOptions) => Promise<AgentTest>) => Promise<unknown>;

/** Passes a step, or throws as if the worker had died there. */
type Step = (name: string) => void;

/**
 * Plays `scenario` once undisturbed, and then once for each step of it, losing that step as a crash would.
 * The steps are the end of each activity, and the moment between each write and its record. Returns their names.
 */
export async function crashAtEveryStep(scenario: Scenario, options: { server?: TestServer } = {}): Promise<string[]> {
  const server = options.server ?? (await startTestServer());
  try {
    const steps = await play(scenario, server);
    for (const index of steps.keys()) await play(scenario, server, index);
    return steps;
  } finally {
    if (!options.server) await server.stop();
  }
}

async function play(scenario: Scenario, server: TestServer, crashAt?: number): Promise<string[]> {
  const steps: string[] = [];
  const step: Step = (name) => {
    if (steps.push(name) - 1 === crashAt) throw simulatedCrash(name);
  };
  const around: Around = async (name, _conversationId, run) => {
    const result = await run();
    step(`the ${name} activity`);
    return result;
  };

  const cleanups = new Cleanups();
  try {
    await scenario(async (given) => {
      const test = await launchTest({ ...given, server, agent: withCrashes(given.agent, step) }, around);
      cleanups.add(test.stop);
      return test;
    });
    await cleanups.run();
    return steps;
  } catch (cause) {
    await cleanups.run().catch(() => undefined);
    const where = crashAt === undefined ? undefined : steps[crashAt];
    throw where ? new Error(`With a crash after ${where}: ${(cause as Error).message}`, { cause }) : cause;
  }
}

function withCrashes(agent: Agent, step: Step): Agent {
  const crashing = (tool: Tool): Tool => {
    if (tool.effect === 'read') return tool;
    const results = new Map<string, unknown>();
    return {
      ...tool,
      async run(input, context) {
        results.set(context.toolUseId, await tool.run(input, context));
        step(`${tool.name} ran, and before it was recorded`);
        return results.get(context.toolUseId);
      },
      // Stands in for the person who would look in the backend, so that the scenario goes on as before.
      reconcile:
        tool.reconcile ??
        ((_input, { toolUseId }) =>
          results.has(toolUseId) ? { happened: true, result: results.get(toolUseId) } : undefined),
    };
  };
  return mapTools(agent, crashing);
}
