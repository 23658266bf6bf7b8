import { randomBytes, randomUUID } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { TestServer } from 'holdline/testing';
import { freePort } from '../../../worker/ports';
import { newDatabase } from '../../support/databases';
import { SECRET } from '../../support/tokens';
import { startDeployment } from '../support/deployment';
import { install } from '../support/install';
import { approve, ask, open } from '../support/shop-steps';
import { readCommands, readExports } from './read-package';
import { readRoutes } from './read-routes';
import { readWorkflow } from './read-workflow';
import { pathOf, type Surface } from './surface';

export const surfaceFile = (commit: string) => join(__dirname, '..', commit, 'surface.json');

/** All of a build's public surface but its types, found by using it from the outside. */
export async function readSurface(build: string, { address, temporal }: TestServer): Promise<Surface> {
  const folder = mkdtempSync(join(tmpdir(), 'holdline-surface-'));
  const settingsFile = join(folder, 'settings');
  const shop = await startDeployment({
    address,
    databaseUrl: await newDatabase(folder, 'sqlite'),
    taskQueue: randomUUID(),
    env: {
      NODE_OPTIONS: `--require ${JSON.stringify(join(__dirname, 'note-settings.cjs'))}`,
      SETTINGS_FILE: settingsFile,
    },
  });
  try {
    const project = install(build, folder);
    const metricsPort = await freePort();
    // Workflow ids are shared by all deployments on a server.
    const doubtId = randomUUID();
    await shop.startWorker(build, { [doubtId]: 'throws' }, ['--metrics-port', `${metricsPort}`]);
    const url = await shop.serve(build, {
      HOLDLINE_JWT_SECRET: SECRET,
      HOLDLINE_PAYLOAD_KEYS: `one:${randomBytes(32).toString('base64')}`,
    });

    // A metric shows its labels once it has counted something, and `status` its fields once a call waits.
    const client = await shop.connect(build);
    const doubt = await open(client, doubtId);
    await approve(doubt, await ask(doubt, 'voucher'));
    await doubt.settled();
    async function openWaiting() {
      const chat = await open(client, randomUUID());
      await ask(chat, 'refund');
      return chat;
    }

    return withoutDefaults({
      ...(await readExports(build, project)),
      ...(await readCommands(project)),
      ...(await readRoutes(url)),
      ...(await readWorkflow(temporal, openWaiting)),
      ...(await readMetrics(metricsPort)),
      ...readSettings(settingsFile),
    });
  } finally {
    await shop.stop();
    rmSync(folder, { recursive: true });
  }
}

async function readMetrics(port: number): Promise<Surface> {
  const text = await (await fetch(`http://127.0.0.1:${port}/metrics`)).text();
  const surface: Surface = {};
  for (const [, name, type] of text.matchAll(/^# TYPE (\S+) (\S+)$/gm)) {
    surface[`metric ${name}`] = { type, isOutput: true };
    const labels = new RegExp(`^${name}(?:_count)?\\{(.*)\\}`, 'm').exec(text)?.[1] ?? '';
    for (const [, label] of labels.matchAll(/(\w+)="/g)) surface[pathOf(`metric ${name}`, label)] = {};
  }
  return surface;
}

function readSettings(file: string): Surface {
  const names = readFileSync(file, 'utf8').trim().split('\n').sort();
  return Object.fromEntries(names.map((name) => [`setting ${name}`, {}]));
}

/** Leaves out the terms that say nothing, which keeps the snapshot short. */
function withoutDefaults(surface: Surface): Surface {
  return JSON.parse(JSON.stringify(surface, (key, value) => (key === 'required' && !value ? undefined : value)));
}
