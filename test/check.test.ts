import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { createConversation } from '../store/conversations';
import { checkDeploy } from '../worker/check';
import { newDatabase } from './support/databases';
import { openAsFirstRelease } from './support/deployments';
import { agentWith, eventually, useTemporal } from './support/harness';
import { useProcesses } from './support/processes';

const temporal = useTemporal({ skipTime: false });
const shell = useProcesses();

test('check reads a store of the first release, and leaves its schema as it is', async () => {
  const settings = await shell.pointAt(temporal.server);
  const { db, close } = await openAsFirstRelease(settings.databaseUrl);
  await createConversation(db, 'old', 'support', { id: 'ada' });
  const { workflow } = temporal.server.temporal;
  const run = { workflowId: 'holdline-old', taskQueue: settings.taskQueue, args: [{ conversationId: 'old' }] };
  await workflow.start('conversation', run);
  await eventually(async () => (await workflow.count('WorkflowId = "holdline-old"')).count);
  const before = await db.introspection.getTables();

  const report = await checkDeploy([agentWith()], settings);

  const after = await db.introspection.getTables().finally(close);
  expect(report).toEqual({ checked: 1, risks: [] });
  expect(after).toEqual(before);
});

test('check refuses a store that is missing or empty, and makes none', async () => {
  const settings = await shell.pointAt(temporal.server);
  const check = (databaseUrl) => checkDeploy([agentWith()], { ...settings, databaseUrl });

  await expect(check(`sqlite:${join(shell.folder, 'new/store.db')}`)).rejects.toThrow(/no file .*new\/store\.db/);
  expect(existsSync(join(shell.folder, 'new'))).toBe(false);
  if (process.env.TEST_POSTGRES) {
    await expect(check(await newDatabase(shell.folder, 'postgres'))).rejects.toThrow(/no tables of Holdline/);
  }
});
