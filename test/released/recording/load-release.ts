import { createRequire } from 'node:module';
import { join } from 'node:path';
import { buildRelease } from '../build-release';

/** A commit's own build, through its public entry points, with the libraries that it was built with. */
export async function loadRelease(commit: string) {
  const root = await buildRelease(commit);
  const load = createRequire(join(root, 'package.json'));
  const { defineAgent, defineTool, later, workflowTool } = load('holdline');
  const { startFakeClaude, startTestServer } = load('holdline/testing');
  const { DefaultLogger, NativeConnection, Runtime, Worker } = load('@temporalio/worker');
  // The scenarios fail on purpose, and each failure would be logged.
  Runtime.install({
    logger: new DefaultLogger('ERROR', () => undefined),
    // Else Ctrl-C would stop only the workers, and the recording would go on.
    shutdownSignals: [],
    telemetryOptions: { logging: { filter: { core: 'ERROR', other: 'ERROR' }, forward: {} } },
  });
  return {
    root,
    defineAgent,
    defineTool,
    later,
    workflowTool,
    NativeConnection,
    Worker,
    startFakeClaude,
    startTestServer,
    connect: load('holdline/client').connect,
    startWorker: load('holdline/worker').startWorker,
    z: load('zod').z,
  };
}

export type Release = Awaited<ReturnType<typeof loadRelease>>;
