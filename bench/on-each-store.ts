import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePort } from '../dist/worker/ports';
import { startPostgres } from '../test/support/postgres.mjs';

/** Measures on an empty database of each of the kinds, such as `sqlite,postgres`, and removes it afterwards. */
export async function onEachStore(kinds: string, load: string, measure: (url: string) => Promise<void>) {
  for (const kind of kinds.split(',')) {
    console.log(`\n${kind}, with ${load}`);
    if (kind === 'postgres') {
      const server = startPostgres(await freePort());
      await measure(server.url).finally(() => server.stop());
    } else {
      const folder = mkdtempSync(join(tmpdir(), 'holdline-bench-'));
      await measure(`sqlite:${join(folder, 'store.db')}`).finally(() => rmSync(folder, { recursive: true }));
    }
  }
}
