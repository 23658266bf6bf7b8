import { writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';
import { build } from 'esbuild';

// Temporal's bundler shakes nothing out, and the workflow needs little of zod.
const shaken = resolve('dist/workflow-source.js');
await build({
  entryPoints: ['workflows/index.ts'],
  outfile: shaken,
  bundle: true,
  format: 'cjs',
  external: ['@temporalio/*'],
});

const { code } = await bundleWorkflowCode({
  workflowsPath: shaken,
  // Conversations share one copy of the code, which keeps no state at module level.
  preloadModules: [shaken],
  payloadConverterPath: resolve('dist/workflows/payload-converter.js'),
  logger: new DefaultLogger('WARN'),
});
await writeFile('dist/workflow-bundle.js', code);
