import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Worker } from '@temporalio/worker';
import { captureLogs } from './support/harness';

beforeAll(captureLogs);

const folder = join(__dirname, 'histories');
const code = readFileSync(require.resolve('#workflow-bundle'), 'utf8');

async function failuresOf(workflowCode) {
  const histories = readdirSync(folder).map((file) => ({
    workflowId: file,
    history: JSON.parse(readFileSync(join(folder, file), 'utf8')),
  }));
  const results = [];
  for await (const { workflowId, error } of Worker.runReplayHistories(
    { workflowBundle: { code: workflowCode } },
    histories,
  )) {
    results.push([workflowId, error?.name]);
  }
  expect(results.length).toBeGreaterThanOrEqual(3);
  return results.filter(([, error]) => error);
}

test('every recorded history replays against this build', async () => {
  expect(await failuresOf(code)).toEqual([]);
});

test('a change to the order of activities is caught', async () => {
  const changed = code.replace(
    'await run.hear();',
    'await journal.save(); await journal.save(); await run.hear();',
  );
  expect(changed).not.toBe(code);

  expect(await failuresOf(changed)).toContainEqual([expect.any(String), 'DeterminismViolationError']);
});
