import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startTestServer } from 'holdline/testing';
import { timeSkippingServer } from '../../../testing/time-skipping-server';
import { cacheFolder } from '../../../worker/programs';

const withTimeSkipping = process.env.SKIPS_TIME === 'true' ? test : test.skip;

withTimeSkipping('a test server that does not come up the first time is started again', async () => {
  const real = await timeSkippingServer();
  const cache = (process.env.XDG_CACHE_HOME = mkdtempSync(join(tmpdir(), 'holdline-cache-')));
  const launcher = `#!/bin/sh\nmkdir "${cache}/tried" 2>/dev/null || exec "${real}" "$@"\n`;
  writeFileSync(join(cacheFolder('createTimeSkipping'), 'server'), launcher, { mode: 0o755 });

  const server = await startTestServer();
  await server.stop();

  expect(server.skipsTime).toBe(true);
  rmSync(cache, { recursive: true });
});
