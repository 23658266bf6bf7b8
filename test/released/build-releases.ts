import { buildRelease } from './build-release';
import { RELEASES } from './releases';

// Builds every release before a test's clock starts. One with a lockfile of its own takes minutes.
for (const commit of RELEASES) buildRelease(commit).then((root) => console.log(`Release ${commit} is in ${root}`));
