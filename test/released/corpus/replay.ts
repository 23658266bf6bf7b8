import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { historyFromJSON } from '@temporalio/common/lib/proto-utils';
import { Worker } from '@temporalio/worker';
import { dataConverter, isEncrypted } from './decrypt';
import { readCorpus, releasesWithCorpus, type Run } from './files';

const JSON_HISTORIES = join(__dirname, '../../histories');

/** The histories of every release. */
export function releasedRuns(): Run[] {
  const fromJson = readdirSync(JSON_HISTORIES).map((name) => ({
    name,
    history: historyFromJSON(JSON.parse(readFileSync(join(JSON_HISTORIES, name), 'utf8'))),
  }));
  const fromCorpus = releasesWithCorpus().flatMap((release) =>
    readCorpus(release).map((run) => ({ ...run, name: `${release}/${run.name}` })),
  );
  return [...fromCorpus, ...fromJson];
}

/** Replays the runs against a workflow bundle, and gives those that fail. */
export async function replayFailures(code: string, runs: Run[], { stopAtFirst = false } = {}) {
  const failures: { name: string; error: string }[] = [];
  let replayed = 0;
  for await (const { workflowId, error } of replay(code, runs)) {
    replayed++;
    if (error) failures.push({ name: workflowId, error: `${error.name}: ${error.message}` });
    if (error && stopAtFirst) return failures;
  }
  if (replayed < runs.length) throw new Error(`The worker stopped after ${replayed} of ${runs.length} histories.`);
  return failures;
}

/** The codec slows a worker down, so the encrypted histories have a worker of their own. */
async function* replay(code: string, runs: Run[]) {
  const workflowBundle = { code };
  const histories = runs.map(({ name, history }) => ({ workflowId: name, history }));
  const encrypted = histories.filter(({ history }) => isEncrypted(history));
  const plain = histories.filter(({ history }) => !isEncrypted(history));
  yield* Worker.runReplayHistories({ workflowBundle }, plain);
  yield* Worker.runReplayHistories({ workflowBundle, dataConverter }, encrypted);
}
