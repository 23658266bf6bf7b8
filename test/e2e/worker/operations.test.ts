import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { trace } from '@opentelemetry/api';
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-base';
import { connect } from 'holdline/client';
import { reply, startFakeClaude, toolUse } from 'holdline/testing';
import { freePort } from '../../../worker/ports';
import { browserTest, screenshot, useBrowser } from '../../support/browser';
import { eventually, latch, ofType, orderTool, refundTool, useTemporal, workflowOf } from '../../support/harness';
import { useProcesses } from '../../support/processes';

const open = useBrowser({ strict: false });
const temporal = useTemporal({ skipTime: false });
const { start } = temporal;
const shell = useProcesses();
const asks = (id = 'a') => toolUse('refund', { order: '1042', amount: 400 }, id);
const count = async (query) => (await temporal.server.temporal.workflow.count(query)).count;

test("the runbook's filter finds a refund that waits during a takeover, and no run that has ended", async () => {
  const [, filter] = /```sql\n(.*)\n/.exec(readFileSync(join(__dirname, '../../../docs/operations.md'), 'utf8'));
  const refund = orderTool('refund_order', { effect: 'idempotent', approval: { from: 'staff' } });
  const t = await start({ tools: [refund] }, [reply(toolUse('refund_order', { order: '1042' }))]);
  await t.say('Refund');
  await t.chat.takeOver({ by: 'sam' });

  await eventually(() => count(`${filter} AND HoldlineState = "with_human"`));
  await workflowOf(t).terminate();
  await eventually(() => count(`WorkflowId = "${t.chat.workflowId}" AND ExecutionStatus = "Terminated"`));

  expect(await count(filter)).toBe(0);
});

browserTest(
  'an operator finds a waiting refund in Temporal UI and approves it there',
  async () => {
    const summary = () => 'Refund 400 TRY ``` ![pixel](https://pixel.invalid/p.png)';
    const refund = refundTool({ approval: { from: 'staff', summary } });
    const t = await start({ tools: [refund] }, [reply(asks('toolu_01')), reply('Refunded.')]);
    await t.say('Refund');
    const query =
      'HoldlineWaitingTool = "refund" AND HoldlineState = "awaiting_approval" AND HoldlineAgent = "support"';
    await eventually(() => count(query));

    const page = await open(
      `${temporal.server.uiUrl}/namespaces/default/workflows?query=${encodeURIComponent(query)}`,
      { width: 1280, height: 1060 },
    );
    await page.getByRole('link', { name: t.chat.workflowId }).click();
    await page.getByRole('tab', { name: 'User Metadata' }).click();
    const details = page.frameLocator('iframe').last();
    const payload = await details.getByText('"toolUseId"').innerText();
    expect(await details.locator('img, a').count()).toBe(0);
    await screenshot(page, 'temporal-ui');
    await page.getByRole('button', { name: 'More Actions' }).click();
    await page.getByRole('menuitem', { name: 'Send a Signal' }).click();
    const dialog = page.getByRole('dialog');
    await dialog.locator('[aria-controls=signal-select-select]').click();
    await dialog.getByRole('option', { name: /^approval/ }).click();
    await dialog.locator('.cm-content').fill(payload.trim());
    await dialog.getByRole('button', { name: 'Submit' }).click();

    await t.until(({ text }) => text === 'Refunded.');
    expect(refund.runs).toHaveLength(1);
    await eventually(async () => (await count(query)) === 0);
  },
  120_000,
);

test('every activity and timer has a summary, in which a name from Claude is only text', async () => {
  const t = await start({ tools: [refundTool()] }, [reply(asks(), toolUse('![x](y)')), reply('Done.')]);
  await t.say('Refund');
  await t.decide('approve');

  const { events } = await workflowOf(t).fetchHistory();

  const summaries = events
    .filter(
      (event) =>
        event.activityTaskScheduledEventAttributes ??
        event.timerStartedEventAttributes ??
        event.markerRecordedEventAttributes?.markerName === 'core_local_activity',
    )
    .map(({ userMetadata }) => JSON.parse(Buffer.from(userMetadata.summary.data).toString()));
  expect(summaries).toEqual(expect.arrayContaining(['Claude, round 2', 'refund', 'refund, ??x??y?']));
});

test('cancelling sees a started write through, closes the waiting call, and closes the conversation', async () => {
  const paying = latch();
  const pay = orderTool('pay', { effect: 'at-most-once', approval: 'none', run: () => paying.opened });
  const t = await start({ tools: [pay, refundTool()] }, [reply(toolUse('pay', { order: '1' }), asks())]);
  await t.chat.send('Pay and refund');
  await eventually(() => pay.runs[0]);

  await workflowOf(t).cancel();
  await t.until(({ type }) => type === 'closed');
  paying.open();

  await expect(workflowOf(t).result()).rejects.toThrow(/cancel/i);
  const { state, pending, events } = await t.settled();
  expect([state, pending]).toEqual(['closed', []]);
  expect(ofType(events, 'notice').map(({ kind }) => kind)).toEqual(['failed', 'done']);
  await expect(t.chat.send('Hello?')).rejects.toThrow(/is closed/);
  expect((await t.decide('approve', { toolUseId: 'a' })).verdict).toBe('closed');
});

test("a terminated workflow's approval leaves the inbox, and the customer is told", async () => {
  const t = await start({ tools: [refundTool()] }, [reply(asks())]);
  await t.say('Refund');

  await workflowOf(t).terminate();

  await t.until(({ type }) => type === 'turn_ended');
  expect(await t.settled()).toMatchObject({ pending: [], reply: expect.stringContaining('not carried out') });
});

test('check passes a build that can carry on, and names each conversation that another would break', async () => {
  const t = await start({ tools: [refundTool()] }, [reply(asks())], { worker: await shell.pointAt(temporal.server) });
  await t.say('Refund');
  await eventually(() => count(`WorkflowId = "${t.chat.workflowId}"`));
  const check = (tool, most) => {
    const source = `const { defineAgent, defineTool } = require('${join(__dirname, '../../../dist/agent')}'), { z } = require('${require.resolve('zod')}');
      module.exports = defineAgent({ name: 'support', model: 'm', system: 's', tools: [
        defineTool({ name: '${tool}', description: 'd', effect: 'read', input: z.object({ amount: z.number().max(${most}) }), run() {} })] });`;
    writeFileSync(join(shell.folder, 'agent.cjs'), source);
    return shell.run(['check', 'agent.cjs']);
  };

  expect(await check('refund', 500)).toMatchObject({ code: 0, stdout: 'Open conversations: 1. At risk: 0.\n' });
  expect(await check('refund', 100)).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(`${t.chat.id}.*no longer accepts`),
  });
  expect(await check('repay', 500)).toMatchObject({ code: 1, stdout: expect.stringMatching(`${t.chat.id}.*is gone`) });
});

test('on a bare namespace a worker registers its attributes, serves metrics, and logs ids but no customer text', async () => {
  const { workflowService } = temporal.server.temporal;
  await workflowService.registerNamespace({ namespace: 'bare', workflowExecutionRetentionPeriod: { seconds: 86_400 } });
  await eventually(() => workflowService.countWorkflowExecutions({ namespace: 'bare' }).catch(() => undefined));
  const settings = await shell.pointAt(temporal.server);
  const claude = await startFakeClaude({
    fixtures: [{ ...reply(), usage: { input_tokens: 700 } }],
    respond: () => reply('Hi.'),
  });
  const port = await freePort();
  const worker = await shell.start(
    ['worker', join(__dirname, '../../support/paying-agent.mjs'), '--metrics-port', `${port}`],
    /Worker ready/,
    {
      TEMPORAL_NAMESPACE: 'bare',
      ANTHROPIC_BASE_URL: claude.url,
      ANTHROPIC_API_KEY: 'dummy',
    },
  );
  const client = await connect({ ...settings, temporal: { ...settings.temporal, namespace: 'bare' } });
  const chat = await client.start({ agent: 'payer', principal: { id: 'ada' } });
  const say = () => chat.send('PRIVATE').then(() => chat.settled());

  await say();
  const metrics = await (await fetch(`http://127.0.0.1:${port}/metrics`)).text();
  const indexed = { namespace: 'bare', query: 'HoldlineAgent = "payer"' };
  await eventually(() =>
    say()
      .then(() => workflowService.countWorkflowExecutions(indexed))
      .then(
        ({ count }) => count.toNumber(),
        () => 0,
      ),
  );
  await Promise.all([client.close(), claude.close()]);

  expect(metrics).toContain('holdline_tokens_total{agent="payer",kind="input"} 700');
  expect(metrics).toContain('holdline_turn_seconds_count{agent="payer",ending="error"} 1');
  expect(worker.output).toContain(`"conversationId":"${chat.id}"`);
  expect(worker.output).not.toContain('PRIVATE');
});

test('with a provider set, the client and the activities make spans', async () => {
  const exporter = new InMemorySpanExporter();
  trace.setGlobalTracerProvider(new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }));
  const t = await start({}, [reply('Hi.')]);

  await t.say('Hello');
  trace.disable();

  const ours = exporter
    .getFinishedSpans()
    .filter(({ attributes }) => attributes['gen_ai.conversation.id'] === t.chat.id);
  expect(ours.map(({ name }) => name)).toEqual(
    expect.arrayContaining(['holdline start', 'holdline message', 'holdline askClaude']),
  );
});
