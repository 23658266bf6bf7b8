import { posix } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { Run } from '../corpus/files';
import { anonymise } from './anonymise';
import type { Release } from './load-release';
import { Recording } from './recording';
import type { Scenario } from './scenario';

const TIME_LIMIT_MS = 180_000;

/** Plays a scenario, and gives the history of each run that it led to. */
export async function recordScenario(release: Release, sharedServer, name: string, scenario: Scenario): Promise<Run[]> {
  const server = scenario.skipsTime ? await release.startTestServer() : sharedServer;
  const recording = new Recording(release, server, scenario);
  try {
    if (scenario.skipsTime && !server.skipsTime) throw new Error("Temporal's time-skipping server is not available.");
    await Promise.race([play(recording, scenario), timeLimit()]);
    const runs = [];
    for (const [part, watched] of [['', recording.runs] as const, ...recording.watched]) {
      for (const [label, history] of await watched.histories()) {
        runs.push({ name: posix.join(name, part, label), history: await anonymise(history, release.root) });
      }
    }
    return runs;
  } finally {
    await recording.stop();
    if (server !== sharedServer) await server.stop();
  }
}

async function play(recording: Recording, scenario: Scenario) {
  await recording.start();
  await scenario.play(recording);
  await recording.runs.untilQuiet();
}

async function timeLimit() {
  await setTimeout(TIME_LIMIT_MS, undefined, { ref: false });
  throw new Error(`The scenario did not end within ${TIME_LIMIT_MS} ms.`);
}
