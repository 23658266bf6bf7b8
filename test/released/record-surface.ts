// Run with `npm run record-surface -- <commit>`. Keeps a list of all that the commit offers its users.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { startTestServer } from 'holdline/testing';
import { format, resolveConfig } from 'prettier';
import { buildRelease } from './build-release';
import { readSurface, surfaceFile } from './surface/read-surface';

async function main(commit: string | undefined) {
  if (!commit) throw new Error('Name the commit: npm run record-surface -- <commit>');
  const file = surfaceFile(commit);
  if (existsSync(file)) throw new Error(`${file} exists. What a release offered is never recorded again.`);

  const build = await buildRelease(commit);
  const server = await startTestServer({ skipTime: false });
  const surface = await readSurface(build, server).finally(server.stop);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, await format(JSON.stringify(surface), { ...(await resolveConfig(file)), parser: 'json' }));
  console.log(`Wrote ${file}`);
}

main(process.argv[2]).catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
