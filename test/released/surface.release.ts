import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startTestServer, type TestServer } from 'holdline/testing';
import { unaccepted } from './accepted-changes';
import { buildRelease } from './build-release';
import { RELEASES } from './releases';
import { THIS_BUILD } from './support/install';
import { plant, PLANTED_IN, type Plant } from './support/plant';
import { readSurface, surfaceFile } from './surface/read-surface';
import { breakingChanges, type Surface } from './surface/surface';

const snapshotOf = (commit: string): Surface => JSON.parse(readFileSync(surfaceFile(commit), 'utf8'));

let server: TestServer;
beforeAll(async () => void (server = await startTestServer({ skipTime: false })));
afterAll(() => server.stop());

test.each(RELEASES)('all that %s offered is still there', async (commit) => {
  expect(unaccepted(breakingChanges(snapshotOf(commit), await readSurface(THIS_BUILD, server)))).toEqual([]);
});

const BREAKING: [Plant, found: string][] = [
  [
    ['agent/index.js', /exports\.adoptTool = |Object.defineProperty\(exports, "adoptTool".*/g, ''],
    'export holdline > adoptTool is gone',
  ],
  [['cli/data-commands.js', /\.option\('--principal.*/, ''], 'command holdline erase > --principal is gone'],
  [['cli/data-commands.js', ".option('--by", ".requiredOption('--by"], 'command holdline erase > --by is now required'],
  [
    ['cli/data-commands.js', "'[conversation]'", "'<conversation>'"],
    'command holdline erase > argument 1 is now required',
  ],
  [['cli/decision-commands.js', "['yes', 'no']", "['yes']"], 'command holdline resolve > --happened has lost no'],
  [['http/api.js', "'/ready'", "'/readiness'"], 'route GET /ready is gone'],
  [
    ['http/conversation-routes.js', "'POST /conversations/:id/interrupt'", "'POST /conversations/:id/stop'"],
    'route POST /v1/conversations/{}/interrupt is gone',
  ],
  [
    ['http/decision-routes.js', /reason: text.*/, ''],
    'route POST /v1/conversations/{}/approvals/{} > body > reason is gone',
  ],
  [
    ['http/decision-routes.js', 'happened: ', 'proof: zod_1.z.string(), happened: '],
    'route POST /v1/conversations/{}/resolutions/{} > body > proof is new and required',
  ],
  [
    ['http/conversation-routes.js', 'max(128)', 'max(64)'],
    'route POST /v1/conversations > body > agent must now be at most 64',
  ],
  [['workflow-bundle.js', 'by, note: remark, id', 'by, id'], 'signal handback > note is gone'],
  [['workflow-bundle.js', 'MAX_EDIT_LENGTH = 8e3', 'MAX_EDIT_LENGTH = 4e3'], 'signal approval > input is gone'],
  [['workflow-bundle.js', /^ {2}upgrade: \{$/m, '  refresh: {'], 'signal upgrade is gone'],
  [['workflow-bundle.js', 'defineQuery)("status")', 'defineQuery)("state")'], 'query status is gone'],
  [['http/jwt.js', 'env.HOLDLINE_JWT_ISSUER', 'env.HOLDLINE_ISSUER'], 'setting HOLDLINE_JWT_ISSUER is gone'],
  [['activities/metrics.js', "'cost_usd_total'", "'cost_total'"], 'metric holdline_cost_usd_total is gone'],
];

const HARMLESS: Plant[] = [
  ['client/index.js', /$/, 'exports.VERSION = 2;'],
  ['cli/worker-commands.js', ".option('--json'", ".option('--quiet').option('--json'"],
  ['cli/main.js', '// A reader such', "program.command('report').argument('<since>');\n// A reader such"],
  ['http/decision-routes.js', 'note: text.describe', 'urgent: text, note: text.describe'],
  ['http/schemas.js', "'working',", "'working', 'awaiting_job',"],
  ['http/schemas.js', 'max(200)', 'max(500)'],
  ['workflow-bundle.js', 'payload2({ by, id', 'payload2({ by, note: remark, id'],
];

describe('the comparison', () => {
  let changes: string[];
  beforeAll(async () => {
    const folder = mkdtempSync(join(tmpdir(), 'holdline-'));
    const build = plant(await buildRelease(PLANTED_IN), folder, [...BREAKING.map(([planted]) => planted), ...HARMLESS]);
    const surface = await readSurface(build, server).finally(() => rmSync(folder, { recursive: true }));
    changes = breakingChanges(snapshotOf(PLANTED_IN), surface);
  });

  test.each(BREAKING.map(([, found]) => found))('finds that %s', (found) => {
    expect(changes).toContain(found);
  });

  test('lets additions pass', () => {
    // The parts of something that is gone are gone too.
    const planted = BREAKING.map(([, found]) => found.replace(/ is gone$/, ''));
    expect(changes.filter((change) => !planted.some((start) => change.startsWith(start)))).toEqual([]);
  });
});
