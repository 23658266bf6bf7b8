// tsc keeps the output of a source that has gone, and Node would load an old `x.js` in place of a new `x/index.js`.
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';

for (const file of readdirSync('dist', { recursive: true })) {
  const module = /^(.+)\.d\.ts$/.exec(file)?.[1];
  if (!module || existsSync(`${module}.ts`)) continue;
  for (const extension of ['.d.ts', '.js']) rmSync(join('dist', module + extension), { force: true });
}
