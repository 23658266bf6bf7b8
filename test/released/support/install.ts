import { cpSync, mkdirSync, mkdtempSync, readFileSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';

/** The root of this checkout, which `npm run build` makes a build like any release's. */
export const THIS_BUILD = join(__dirname, '../../..');

export interface Project {
  folder: string;
  /** The `holdline` command. */
  cli: string;
}

/** Makes a user's project inside `parent`, in which `holdline` is the given build and `files` are copied. */
export function install(build: string, parent: string, files: string[] = []): Project {
  const folder = mkdtempSync(join(parent, 'project-'));
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(build, join(folder, 'node_modules/holdline'));
  symlinkSync(join(build, 'node_modules/zod'), join(folder, 'node_modules/zod'));
  for (const file of files) cpSync(file, join(folder, basename(file)));
  return { folder, cli: join(build, manifestOf(build).bin.holdline) };
}

/** Each entry point, by the name that a user imports. */
export function entryPointsOf(build: string): string[] {
  return Object.entries(manifestOf(build).exports)
    .filter(([, target]) => target.types)
    .map(([path]) => join('holdline', path));
}

function manifestOf(build: string) {
  return JSON.parse(readFileSync(join(build, 'package.json'), 'utf8'));
}
