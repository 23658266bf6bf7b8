import { readFileSync } from 'node:fs';
import { later } from 'holdline';
import { reply, toolUse } from 'holdline/testing';
import { browserTest, useBrowser } from '../../support/browser';
import { click, sees, serveConsole, write } from '../../support/console';
import { eventually, orderTool, useTemporal } from '../../support/harness';
import { useProcesses } from '../../support/processes';
import { heic, mediaIn, pdf, phonePhoto } from '../../support/sample-files';

const open = useBrowser();
const temporal = useTemporal({ skipTime: false });
const shell = useProcesses();

async function start(agent, fixtures) {
  const { worker, windows } = await serveConsole(temporal, shell, open);
  const t = await temporal.start(agent, fixtures, { worker });
  const [ada, desk] = await windows();
  await desk.getByRole('link', { name: /^All/ }).click();
  await desk.getByRole('link', { name: /ada/ }).click();
  return { t, ada, desk };
}

async function attach(page, files) {
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), click(page, 'Attach')]);
  await chooser.setFiles(Object.entries(files).map(([name, buffer]) => ({ name, buffer, mimeType: 'image/jpeg' })));
}

browserTest(
  'Ada sends a photo and a PDF, hears why a third file is refused, and both she and the desk see them',
  async () => {
    const { t, ada, desk } = await start({ attachments: true }, [reply('The box is torn.')]);
    const hostile = '<img src=x onerror=alert(1)>.html';

    await attach(ada, { 'box.jpg': await phonePhoto(), [hostile]: pdf(), 'a.heic': heic });
    await click(ada, 'Send');
    await ada.getByRole('alert').getByText('"a.heic" is a HEIC photo').waitFor();
    await click(ada, 'Remove a.heic');
    await click(ada, 'Send');
    await sees(ada, 'The box is torn.');

    expect(mediaIn(t.requests[0]).map(({ type }) => type)).toEqual(['image', 'document']);
    await ada.getByLabel('Files to send').waitFor({ state: 'detached' });
    await ada.reload();
    for (const page of [ada, desk]) {
      const image = page.getByRole('log').getByRole('img');
      await eventually(() => image.evaluate(({ naturalHeight }) => naturalHeight === 2000));
      const button = page.getByRole('button', { name: hostile });
      const [download] = await Promise.all([page.waitForEvent('download'), button.click()]);
      expect(download.suggestedFilename()).toMatch(/\.html\.pdf$/);
      expect(readFileSync(await download.path()).equals(pdf())).toBe(true);
    }
  },
  120_000,
);

browserTest(
  'the desk shows jobs, news, follow-ups and stopped replies, and the customer sees none of their text',
  async () => {
    const ship = orderTool('ship', { effect: 'idempotent', approval: 'none', run: () => later() });
    const checkReply = ({ text }) => (text.includes('STAFF-ONLY') ? { retry: 'STAFF-ONLY nothing was paid' } : null);
    const { t, ada, desk } = await start({ tools: [ship], checkReply }, [
      reply('STAFF-ONLY <b>It is paid.</b>'),
      reply(toolUse('ship', { order: '1' }, 'job')),
      reply('It has left.'),
    ]);

    await write(ada, 'Send it again');
    await sees(ada, 'This is under way');
    await desk.locator('.heading').getByText('Awaiting job').waitFor();
    await desk.getByLabel('Jobs').getByText('expires in 7 days').waitFor();
    expect((await shell.run(['chat'])).stdout).toContain('awaiting job: ship (job)');

    await t.inform('STAFF-ONLY the carrier is late', { wake: false });
    await t.inform('STAFF-ONLY ask if it came', { at: new Date(Date.now() + 3 * 86_400_000) });
    await desk.getByLabel('Follow-ups').getByText('Due in 3 days').waitFor();
    await t.updatePrincipal({ tier: 'STAFF-ONLY' });
    await t.cancelFollowUp();
    await t.complete({ result: 'Packed' });

    for (const text of [
      'STAFF-ONLY <b>It is paid.</b>',
      'Reason: STAFF-ONLY nothing was paid',
      'Ship has started a job',
      'STAFF-ONLY the carrier is late',
      'Follow-up set for',
      'Customer details changed · {"tier":"STAFF-ONLY"}',
      'Follow-up cancelled · STAFF-ONLY ask if it came',
      'Ship · The job finished',
    ]) {
      await sees(desk, text);
    }
    for (const list of ['Jobs', 'Follow-ups']) await desk.getByLabel(list).waitFor({ state: 'detached' });
    await sees(ada, 'It has left.');
    expect(await ada.locator('body').innerText()).not.toMatch(/STAFF-ONLY|job|Follow-up|Attach/);
  },
  120_000,
);
