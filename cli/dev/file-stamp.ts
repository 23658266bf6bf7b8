import { statSync } from 'node:fs';

/** Changes when the file is written, replaced, made or removed. It is empty where there is no file. */
export function stampOf(path: string): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats?.isFile() ? `${stats.ino} ${stats.size} ${stats.mtimeMs}` : '';
  } catch {
    return '';
  }
}
