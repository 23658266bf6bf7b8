import { writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';
import { build } from 'esbuild';

// Every cached conversation evaluates the workflow's modules afresh, so the unused parts of zod are shaken out first.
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
  payloadConverterPath: resolve('dist/workflows/payload-converter.js'),
  logger: new DefaultLogger('WARN'),
});
await writeFile('dist/workflow-bundle.js', code);
