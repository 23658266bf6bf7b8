import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { reply, startFakeClaude, toolUse } from 'holdline/testing';
import { Cleanups } from '../../../worker/cleanups';
import { freePort } from '../../../worker/ports';
import { accessibilityFaults } from '../../support/accessibility';
import { browserTest, useBrowser } from '../../support/browser';
import { click, PHONE } from '../../support/console';
import { startFakeChatwoot } from '../../support/fake-chatwoot';
import { eventually, useTemporal } from '../../support/harness';
import { DEV_ON_FREE_PORTS, useProcesses } from '../../support/processes';

const temporal = useTemporal();
const shell = useProcesses();
const open = useBrowser();
const cleanups = new Cleanups();
afterEach(() => cleanups.run());

/** Writes an agent that is a bot in a fake Chatwoot, whose webhooks go to the port that it gives. */
async function writeAgent() {
  const port = await freePort();
  const chatwoot = await startFakeChatwoot(`http://127.0.0.1:${port}/channels/support/chatwoot`, cleanups);
  mkdirSync(join(shell.folder, 'node_modules'));
  symlinkSync(join(__dirname, '../../..'), join(shell.folder, 'node_modules/holdline'));
  const source = `const { defineAgent, defineTool } = require('holdline');
    const { chatwoot } = require('holdline/chatwoot');
    const { z } = require(${JSON.stringify(require.resolve('zod'))});
    const approval = { from: 'customer', summary: () => 'Move to Friday', terms: () => ({ fee: 20 }) };
    const move = { name: 'move', description: 'Moves it.', input: z.object({}), effect: 'idempotent', approval, run: () => 'Moved' };
    const channels = [chatwoot({ ...${JSON.stringify(chatwoot.options)}, ...(process.env.WRONG && { token: 'wrong' }) })];
    module.exports = defineAgent({ name: 'support', model: 'claude-sonnet-5-6', system: 'Help.', whileWaiting: 'queue', tools: [defineTool(move)], channels });`;
  writeFileSync(join(shell.folder, 'agent.cjs'), source);
  return { chatwoot, port: String(port) };
}

test('"check" tries a channel, and "serve" takes its webhooks while no worker runs', async () => {
  const { chatwoot, port } = await writeAgent();
  const checked = await shell.run(['check', 'agent.cjs', '--no-conversations'], { env: { WRONG: 'yes' } });
  expect(checked).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('"chatwoot" of "support": Chatwoot refuses token'),
  });

  await shell.pointAt(temporal.server);
  await shell.start(['serve', 'agent.cjs', '--port', port], /Serving/, { HOLDLINE_JWT_SECRET: 's'.repeat(40) });
  expect(await chatwoot.deliver(await chatwoot.begin().write('contact', 'Hello'))).toBe(200);
});

browserTest('under "dev", a customer confirms on the linked page, and the desk shows the channel', async () => {
  const { chatwoot, port } = await writeAgent();
  const claude = await startFakeClaude({ fixtures: [reply(toolUse('move')), reply('It is moved.')] });
  cleanups.add(claude.close);
  const env = { ANTHROPIC_API_KEY: 'none', ANTHROPIC_BASE_URL: claude.url };
  await shell.start([...DEV_ON_FREE_PORTS.slice(0, -1), port, 'agent.cjs'], /no terminal/, env);

  const there = chatwoot.begin({ identifier: 'alan', isVerified: true });
  await there.write('contact', 'Move it, please');
  const [link] = /http\S+/.exec(await eventually(() => there.posts()[0]));
  const page = await open(link, PHONE);
  await page.getByText('Move to Friday').waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);
  await click(page, 'Confirm');
  await page.getByText('it is confirmed').waitFor();
  expect(await eventually(() => there.posts()[1])).toBe('It is moved.');

  const desk = await open(`http://127.0.0.1:${port}/`);
  await desk.getByRole('button', { name: /staff/i }).click();
  await desk.getByRole('link', { name: /^All/ }).click();
  await desk.getByRole('link', { name: /alan.*chatwoot/ }).click();
  await desk.getByText('Came by chatwoot').waitFor();
});
