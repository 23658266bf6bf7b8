import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Worker } from '@temporalio/worker';
import { dataConverter } from './decrypt';
import { readCorpus, releasesWithCorpus, type Run } from './files';

const JSON_HISTORIES = join(__dirname, '../../histories');

/** The histories of every release. */
export function releasedRuns(): Run[] {
  const fromJson = readdirSync(JSON_HISTORIES).map((name) => ({
    name,
    history: JSON.parse(readFileSync(join(JSON_HISTORIES, name), 'utf8')),
  }));
  const fromCorpus = releasesWithCorpus().flatMap((release) =>
    readCorpus(release).map(({ name, history }) => ({ name: `${release}/${name}`, history })),
  );
  return [...fromCorpus, ...fromJson];
}

/** Replays the runs against a workflow bundle in one worker, and gives those that fail. */
export async function replayFailures(code: string, runs: Run[], { stopAtFirst = false } = {}) {
  const failures: { name: string; error: string }[] = [];
  const results = Worker.runReplayHistories(
    { workflowBundle: { code: withoutStackTraces(code) }, dataConverter },
    runs.map(({ name, history }) => ({ workflowId: name, history })),
  );
  let replayed = 0;
  for await (const { workflowId, error } of results) {
    replayed++;
    if (error) failures.push({ name: workflowId, error: `${error.name}: ${error.message}` });
    if (error && stopAtFirst) return failures;
  }
  if (replayed < runs.length) throw new Error(`The worker stopped after ${replayed} of ${runs.length} histories.`);
  return failures;
}

/** Temporal's SDK takes a stack trace for every promise in a workflow, which is about half the time of a replay. */
function withoutStackTraces(code: string) {
  const sourceMap = code.lastIndexOf('//# sourceMappingURL=');
  return `${code.slice(0, sourceMap)}Error.stackTraceLimit = 0;\n${code.slice(sourceMap)}`;
}
