import { randomUUID } from 'node:crypto';
import Database from 'better-sqlite3';
import { reply, toolUse } from 'holdline/testing';
import {
  eventually,
  lastBlocks,
  ofType,
  orderTool,
  refundTool,
  resultsIn,
  useTemporal,
  workflowOf,
} from '../../support/harness';
import { useProcesses } from '../../support/processes';

const { start } = useTemporal({ skipTime: false });
const shell = useProcesses();
const asks = (id) => toolUse('refund', { order: '1042' }, id);
const runOf = async (t) => (await workflowOf(t).describe()).runId;
const textsIn = ({ messages }) =>
  messages.flatMap(({ role, content }) => (role === 'user' ? content.flatMap(({ text }) => text ?? []) : []));

test('signals that race continue-as-new are each applied once, in order', async () => {
  const t = await start({}, [], { respond: () => reply('Noted.'), worker: { historyLimit: 20 } });
  const texts = [];
  const runs = new Set();

  while (texts.length < 30 || runs.size < 4) {
    texts.push(`message ${texts.length}`);
    // Raw signals, so that only the workflow can tell a repeat.
    for (const id of [texts.at(-1), texts.at(-8) ?? texts[0]]) await workflowOf(t).signal('message', { id, text: id });
    runs.add(await runOf(t));
  }
  await t.say('last');

  expect(textsIn(t.requests.at(-1))).toEqual([...texts, 'last']);
});

test('budgets, a waiting call with its deadline, and queued messages cross continue-as-new', async () => {
  const refund = refundTool();
  const lookup = () => reply(toolUse('status', { order: '1' }));
  const t = await start(
    { tools: [orderTool('status'), refund], budget: { roundsPerTurn: 6 }, whileWaiting: 'queue' },
    [lookup(), lookup(), lookup(), reply(asks('a')), lookup(), lookup(), reply('Nothing more.')],
    { worker: { historyLimit: 20 } },
  );
  const first = await runOf(t);
  const { pending } = await t.say('Refund');
  const second = await runOf(t);
  for (let count = 0; (await runOf(t)) === second; count++) await t.say(`News ${count}?`);

  expect(second).not.toBe(first);
  expect((await t.chat.status()).pending).toEqual(pending);
  const { events, usage } = await t.decide('approve');

  expect(ofType(events, 'turn_ended').map(({ reason }) => reason)).toEqual(['budget', 'completed']);
  expect([usage.conversation.rounds, refund.runs.length]).toEqual([7, 1]);
  expect(textsIn(t.requests.at(-1))).toContain('News 0?');
});

test('an idle conversation closes its workflow, and a message resumes it with transcript and budgets', async () => {
  const t = await start({ idleTimeout: 200 }, [reply('One.'), reply('Two.')]);
  await t.chat.send('First', { id: 'first' });
  await workflowOf(t).result();
  expect((await t.settled()).state).toBe('idle');

  await t.server.temporal.workflow.signalWithStart('conversation', {
    workflowId: t.chat.workflowId,
    taskQueue: (await workflowOf(t).describe()).taskQueue,
    args: [{ conversationId: t.chat.id }],
    signal: 'message',
    signalArgs: [{ id: 'first', text: 'First' }],
  });

  expect((await t.say('Second')).usage.conversation.rounds).toBe(2);
  expect(textsIn(t.requests[1])).toEqual(['First', 'Second']);
});

test('each request begins with the one before it, byte for byte, and asks for caching', async () => {
  const input = { order: '1', z: 1, 10: 2, a: { y: '\0', b: 3 } };
  const t = await start({ tools: [orderTool('status')] }, [
    reply(toolUse('status', input)),
    reply('One.'),
    reply('Two.'),
  ]);
  await t.say('First');
  await t.say('Second');

  const bodies = t.requests.map(({ tools, system, messages }) =>
    JSON.stringify([tools, system, messages]).slice(0, -2),
  );

  expect([bodies[1].startsWith(bodies[0]), bodies[2].startsWith(bodies[1])]).toEqual([true, true]);
  expect(t.requests[2].cache_control).toEqual({ type: 'ephemeral' });
});

test('after compaction a round neither sends nor loads what the summary replaced', async () => {
  const path = `${shell.folder}/store.db`;
  const tools = [orderTool('manual', { run: () => 'word '.repeat(42_000) })];
  const fixtures = [reply(toolUse('manual', { order: '1' })), reply('Read it.'), reply('Yes.')];
  const t = await start({ tools, compactAtTokens: 50_000, maxResultLength: 500_000 }, fixtures, {
    worker: { databaseUrl: `sqlite:${path}` },
  });
  const { usage } = await t.say('Read the manual');

  const db = new Database(path);
  expect(
    db.prepare("update holdline_entries set json = 'unreadable' where json like '%word word%'").run().changes,
  ).toBe(1);
  db.close();
  await t.say('Still there?');

  expect(t.requests[2].messages.map(({ content }) => content[0].type)).toEqual(['compaction', 'text']);
  expect(usage.turn.inputTokens).toBeGreaterThan(50_000);
});

test('after a reset the transcript follows, and a write that Claude asks for again is not repeated', async () => {
  const refund = refundTool({ approval: 'none' });
  const t = await start({ tools: [refund] }, [
    reply('Hi.'),
    reply(asks('a')),
    reply('Refunded.'),
    reply(asks('b')),
    reply('Already done.'),
  ]);
  await t.say('Hello');
  await t.say('Refund');
  const { events } = await workflowOf(t).fetchHistory();
  const signalled = events.findLastIndex((event) => event.workflowExecutionSignaledEventAttributes);

  await t.server.temporal.workflowService.resetWorkflowExecution({
    namespace: 'default',
    workflowExecution: { workflowId: t.chat.workflowId },
    workflowTaskFinishEventId: events.slice(signalled).find((event) => event.workflowTaskCompletedEventAttributes)
      .eventId,
    requestId: randomUUID(),
  });
  await eventually(() => t.requests[4]);

  expect((await t.settled()).reply).toBe('Already done.');
  expect(lastBlocks(t.requests[3])).toMatchObject([{ text: 'Refund' }]);
  expect(t.requests[4].messages).toHaveLength(5);
  expect(resultsIn(t.requests[4])[0].content).toMatch(/already carried out/);
  expect(refund.runs).toHaveLength(1);
});
