import { join } from 'node:path';
import { compile } from '../manual/compile';
import { unaccepted } from './accepted-changes';
import { buildRelease } from './build-release';
import { NEWEST_RELEASE } from './releases';

test("the examples in the newest release's manual compile against this build", async () => {
  // The release's own list, which it reads from its own pages.
  const { EXAMPLES } = await import(join(await buildRelease(NEWEST_RELEASE), 'test/manual/examples'));

  expect(EXAMPLES.length).toBeGreaterThan(25);
  expect(unaccepted(compile(EXAMPLES).problems)).toEqual([]);
});
