import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { unaccepted } from './accepted-changes';
import { buildRelease } from './build-release';
import { RELEASES } from './releases';
import { THIS_BUILD } from './support/install';
import { plant, PLANTED_IN, type Plant } from './support/plant';
import { breakingTypeChanges } from './types/type-changes';

test.each(RELEASES)('a program that compiled against %s still compiles', async (commit) => {
  expect(unaccepted(breakingTypeChanges(await buildRelease(commit), THIS_BUILD))).toEqual([]);
});

const BREAKING: [what: string, Plant, found: string][] = [
  ['a removed function', ['agent/index.d.ts', /export \{ adoptTool.*/, ''], 'holdline > adoptTool is gone'],
  ['a removed type', ['client/index.d.ts', ' Resolution,', ''], 'holdline/client > Resolution is gone'],
  ['a removed method', ['client/conversation.d.ts', 'upgrade(): Promise<void>;', ''], 'result > upgrade is gone'],
  [
    'a narrowed parameter',
    ['client/conversation.d.ts', 'send(text: string', 'send(text: `#${string}`'],
    'send > argument 1 was string',
  ],
  [
    'a new required parameter',
    ['client/conversation.d.ts', 'interrupt()', 'interrupt(by: string)'],
    'interrupt needs more arguments',
  ],
  [
    'an option that became required',
    ['worker/start-worker.d.ts', 'historyLimit?:', 'historyLimit:'],
    'startWorker > argument 1 > historyLimit is now required',
  ],
  [
    'a new required option',
    ['http/api.d.ts', 'client: Client;', 'client: Client; tenant: string;'],
    'holdlineApi > argument 2 > tenant is new and required',
  ],
  [
    'a removed option',
    ['worker/start-worker.d.ts', 'maxCachedWorkflows?: number;', ''],
    'startWorker > argument 1 > maxCachedWorkflows is gone',
  ],
  [
    'a removed choice',
    ['agent/define-agent.d.ts', "whileWaiting?: 'talk' | 'queue'", "whileWaiting?: 'talk'"],
    'whileWaiting has lost "queue"',
  ],
  [
    'a field that a tool is no longer given',
    ['agent/tool.d.ts', 'idempotencyKey: string;', ''],
    'run > argument 2 > idempotencyKey is gone',
  ],
  [
    'a tool whose input is no longer inferred',
    ['agent/define-tool.d.ts', 'run: (input: z.output<Schema>', 'run: (input: unknown'],
    'defineTool > argument 1 > run > argument 1 was',
  ],
  [
    'a removed field of a decision',
    ['workflows/signals.d.ts', /\broles: .*/, ''],
    'decide > argument 1 > roles is gone',
  ],
  [
    'a renamed event',
    ['store/events.d.ts', "'reply_discarded'", "'reply_dropped'"],
    'has lost { type: "reply_discarded"',
  ],
  ['a removed field of an event', ['store/events.d.ts', 'citations: Citation[];', ''], 'citations is gone'],
  [
    'a field that may be missing',
    ['store/status.d.ts', 'queued: number', 'queued?: number'],
    'queued may now be undefined',
  ],
  [
    'a field of another type',
    ['client/client.d.ts', 'createdAt: string', 'createdAt: Date'],
    'createdAt was string, and is Date',
  ],
];

const HARMLESS: Plant[] = [
  ['client/index.d.ts', '{ InvalidInputError }', '{ InvalidInputError, ClosedError }'],
  ['client/conversation.d.ts', 'interrupt()', 'rate(score: number): Promise<void>; interrupt(by?: string)'],
  ['client/conversation.d.ts', 'store: Store, workflows: Workflows', 'internals: [Store, Workflows]'],
  ['client/conversation.d.ts', /\bPatience\b/g, 'WaitOptions'],
  ['client/settings.d.ts', 'payloadKeys?: string;', 'payloadKeys?: string | string[]; redact?: string[];'],
  ['store/events.d.ts', 'type EventBody =', "type EventBody = { type: 'rated'; score: number } |"],
  ['store/events.d.ts', 'citations: Citation[];', 'citations: Citation[]; model: string;'],
  ['store/status.d.ts', "'working' |", "'working' | 'awaiting_job' |"],
  ['agent/tool.d.ts', 'idempotencyKey: string;', 'idempotencyKey: string; terms: unknown;'],
  ['agent/tool.d.ts', "approval: Approval<Input> | 'none'", "approval: Approval<Input> | Approval<Input>[] | 'none'"],
  ['agent/define-agent.d.ts', 'serverTools: ServerTool[];', 'anthropicTools: ServerTool[];'],
];

describe('the comparison', () => {
  async function changesAfter(plants: Plant[]) {
    const release = await buildRelease(PLANTED_IN);
    const folder = mkdtempSync(join(tmpdir(), 'holdline-'));
    try {
      return breakingTypeChanges(release, plant(release, folder, plants));
    } finally {
      rmSync(folder, { recursive: true });
    }
  }

  let changes: string[];
  beforeAll(async () => void (changes = await changesAfter(BREAKING.map(([, planted]) => planted))));

  test.each(BREAKING)('finds %s', (_what, _plant, found) => {
    expect(changes).toContainEqual(expect.stringContaining(found));
  });

  test('lets additions, and changes to internals, pass', async () => {
    expect(await changesAfter(HARMLESS)).toEqual([]);
  });
});
