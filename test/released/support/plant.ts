import { cpSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** The release that changes are planted in. Its files never move, so a change can name one. */
export const PLANTED_IN = '21b2274';

export type Plant = [file: string, text: string | RegExp, replacement: string];

/** A copy of a build inside `parent`, with changes to the files of its `dist`. */
export function plant(build: string, parent: string, plants: Plant[]): string {
  const copy = mkdtempSync(join(parent, 'planted-'));
  for (const name of ['dist', 'package.json']) cpSync(join(build, name), join(copy, name), { recursive: true });
  symlinkSync(join(build, 'node_modules'), join(copy, 'node_modules'));
  for (const [file, text, replacement] of plants) {
    const path = join(copy, 'dist', file);
    const before = readFileSync(path, 'utf8');
    const after = before.replace(text, replacement);
    if (after === before) throw new Error(`${file} does not hold ${text}.`);
    writeFileSync(path, after);
  }
  return copy;
}
