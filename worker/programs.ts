import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { TestWorkflowEnvironment } from '@temporalio/testing';
import which from 'which';

export const run = promisify(execFile);

/** A folder for a program that is fetched once for all of this user's projects. */
export function cacheFolder(name: string): string {
  const folder = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'holdline', name);
  mkdirSync(folder, { recursive: true });
  return folder;
}

/** One way to get a program: where it would be, and how to put it there. */
interface Source {
  find: () => string | undefined;
  fetch?: () => Promise<unknown>;
}

/** A copy that is already here, or else one from the first source that works. */
export async function obtain(sources: Source[]): Promise<string | undefined> {
  const found = () => sources.map(({ find }) => find()).find(Boolean);
  for (const { fetch } of sources) {
    if (!found()) await fetch?.().catch(() => undefined);
  }
  return found();
}

export const ifExists = (path: string) => (existsSync(path) ? path : undefined);

/** Temporal's SDK downloads its servers, but only as part of starting one. */
export function sdkDownload(start: 'createLocal' | 'createTimeSkipping'): Source {
  const downloadDir = cacheFolder(start);
  return {
    find: () =>
      readdirSync(downloadDir)
        .filter((file) => !file.endsWith('.downloading'))
        .map((file) => join(downloadDir, file))[0],
    async fetch() {
      const environment = await TestWorkflowEnvironment[start]({
        server: { executable: { type: 'cached-download', downloadDir } },
      });
      await environment.teardown();
    },
  };
}

/** A program from a conda-forge package, where `micromamba` is at hand. */
export function condaForge(spec: string, program: string): Source {
  const prefix = join(cacheFolder('conda'), spec.replace('=', '-'));
  return {
    find: () => ifExists(join(prefix, 'bin', program)),
    fetch: () =>
      run('micromamba', ['create', '--yes', '--quiet', '--prefix', prefix, '--channel', 'conda-forge', spec]),
  };
}

/** The `temporal` CLI, which holds the development server and Temporal UI. */
export async function temporalCli(): Promise<string> {
  const path = await obtain([
    { find: () => which.sync('temporal', { nothrow: true }) ?? undefined },
    sdkDownload('createLocal'),
    condaForge('temporalio-cli', 'temporal'),
  ]);
  if (path) return path;
  throw new Error(
    'The temporal CLI is not on PATH and could not be downloaded. Install it: https://docs.temporal.io/cli#install',
  );
}
