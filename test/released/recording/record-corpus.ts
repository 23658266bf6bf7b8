// npm run record-histories -- <commit> [--drafts <folder>]
// Plays every scenario on that commit's build, and writes test/released/<commit>/histories.
import '../../support/clean-environment';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { coverageOf } from '../corpus/coverage';
import { corpusFolder, writeCorpus } from '../corpus/files';
import { Drafts } from './drafts';
import { loadRelease } from './load-release';
import { recordScenario } from './record-scenario';
import { SCENARIOS } from './scenarios';

/** Most of a scenario is waiting, and a busy machine makes for more varied histories. */
const AT_ONCE = 6;

async function recordCorpus() {
  const { values, positionals } = parseArgs({ options: { drafts: { type: 'string' } }, allowPositionals: true });
  if (positionals.length !== 1) throw new Error('Usage: npm run record-histories -- <commit> [--drafts <folder>]');
  const commit = shortHash(positionals[0]);
  if (existsSync(corpusFolder(commit))) {
    throw new Error(`Release ${commit} has its histories already. Released histories are never recorded again.`);
  }

  const drafts = new Drafts(values.drafts ?? mkdtempSync(join(tmpdir(), 'holdline-drafts-')));
  await recordMissingDrafts(commit, drafts);
  const failed = Object.keys(SCENARIOS).filter((name) => !drafts.has(name));
  if (failed.length > 0) {
    throw new Error(`Not recorded: ${failed.join(', ')}. To try those alone again, add --drafts ${drafts.folder}`);
  }

  const runs = [];
  for (const run of Object.keys(SCENARIOS).flatMap((name) => drafts.read(name))) {
    runs.push({ ...run, covers: await coverageOf(run.history) });
  }
  writeCorpus(commit, runs);
  if (!values.drafts) rmSync(drafts.folder, { recursive: true });
  console.log(`Wrote ${runs.length} histories to ${corpusFolder(commit)}`);
}

async function recordMissingDrafts(commit: string, drafts: Drafts) {
  const release = await loadRelease(commit);
  const server = await release.startTestServer({ skipTime: false });
  const record = async (name: string) => {
    try {
      drafts.write(name, await recordScenario(release, server, name, SCENARIOS[name]));
      console.log(`Recorded ${name}`);
    } catch (error) {
      console.error(`Failed to record ${name}:`, error);
    }
  };

  const missing = Object.keys(SCENARIOS).filter((name) => !drafts.has(name));
  const queue = missing.filter((name) => !SCENARIOS[name].skipsTime);
  const recordFromQueue = async () => {
    while (queue.length > 0) await record(queue.shift());
  };
  await Promise.all(Array.from({ length: AT_ONCE }, recordFromQueue));
  // The rest go one by one: those that a busy machine made fail, and those that start a time-skipping server, for
  // which the SDK allows only five seconds.
  for (const name of missing.filter((name) => !drafts.has(name))) await record(name);
  await server.stop();
}

function shortHash(commit: string) {
  const hash = execFileSync('git', ['rev-parse', '--verify', `${commit}^{commit}`], { cwd: __dirname });
  return hash.toString().slice(0, 7);
}

recordCorpus().catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
