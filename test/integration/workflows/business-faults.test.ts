import { later } from 'holdline';
import { reply, toolUse } from 'holdline/testing';
import { Sweep } from '../../../worker/sweep';
import { eventsOf, useDeployments } from '../../support/deployments';
import { eventually, ofType, refundTool, resultsIn, useTemporal } from '../../support/harness';
import { useProcesses } from '../../support/processes';
import { reset, resetPoint } from '../../support/recovery';

const temporal = useTemporal({ skipTime: false });
const deploy = useDeployments(temporal, useProcesses());
const LONG = { timeout: 30_000 };
const asks = (id) => reply(toolUse('refund', { order: '1042' }, id));
const handleOf = ({ workflowId }) => temporal.server.temporal.workflow.getHandle(workflowId);
const until = (chat, type) => eventually(async () => ofType(await eventsOf(chat), type)[0]);

test('a completion that comes while no worker runs counts, though the job expires before one does', async () => {
  const { open, work } = await deploy();
  const agent = { tools: [refundTool({ approval: 'none', run: () => later({ expiresAfter: '4 seconds' }) })] };
  const first = await work(agent, { respond: () => asks('a') });
  const chat = await open();
  await chat.send('Refund');
  const { jobs } = await chat.settled();
  await first.stop();

  for (const completion of [{ result: 'Paid' }, { error: 'No' }])
    expect(await chat.complete({ toolUseId: 'a', ...completion }, { timeout: 0 })).toEqual({ verdict: 'queued' });
  await eventually(() => Date.now() > Date.parse(jobs[0].expiresAt));
  await work(agent);

  expect((await chat.settled()).state).toBe('idle');
  const events = await eventsOf(chat);
  expect(ofType(events, 'completion').map(({ verdict }) => verdict)).toEqual(['accepted', 'already_decided']);
  expect([ofType(events, 'tool_finished'), ofType(events, 'outcome_unknown')]).toMatchObject([
    [{ outcome: 'done' }],
    [],
  ]);
});

test('the sweep gives a follow-up a fresh run when its own has been terminated', async () => {
  const { open, work, internals } = await deploy();
  await work();
  const chat = await open();
  await chat.inform({ text: 'Check in', at: new Date(Date.now() + 3_000) }, LONG);

  await handleOf(chat).terminate();
  const sweep = new Sweep(internals, () => true, new AbortController().signal);
  await eventually(async () => (await sweep.pass(), (await handleOf(chat).describe()).status.name === 'RUNNING'));

  expect((await until(chat, 'reply')).text).toBe('Hello.');
  expect(ofType(await eventsOf(chat), 'news')).toHaveLength(1);
});

test('a job that a reset has made the workflow forget is not started again, and its completion still arrives', async () => {
  const refund = refundTool({ run: () => later() });
  const t = await temporal.start({ tools: [refund] }, [asks('a'), reply('Paid.')]);
  await t.say('Refund');
  const whileWaiting = await resetPoint(t);
  await t.decide('approve');
  await reset(t, whileWaiting);

  expect(await t.decide('approve', { toolUseId: 'a' })).toMatchObject({ state: 'awaiting_job' });
  await t.complete({ result: 'Paid' });

  expect(resultsIn(t.requests[1])[0].content).toBe('Paid');
  expect(refund.runs).toHaveLength(1);
});

test('after a reset to a job that has ended, any completion brings its first result', async () => {
  const refund = refundTool({ approval: 'none', run: () => later() });
  const t = await temporal.start({ tools: [refund] }, [asks('a'), reply('Paid.'), reply('Paid, as I said.')]);
  await t.say('Refund');
  const whileWaiting = await resetPoint(t);
  await t.complete({ result: 'Paid' });
  await reset(t, whileWaiting);

  expect(await t.complete({ toolUseId: 'a', error: 'No' })).toMatchObject({ verdict: 'already_decided', jobs: [] });

  expect(resultsIn(t.requests[2])).toEqual([{ type: 'tool_result', tool_use_id: 'a', content: 'Paid' }]);
});

test('a completion reaches the call that Claude has made for the same job after a reset', async () => {
  const refund = refundTool({ approval: 'none', run: () => later() });
  const t = await temporal.start({ tools: [refund] }, [reply('Hello.'), asks('a'), asks('b'), reply('Paid.')]);
  await t.say('Hello');
  const before = await resetPoint(t);
  await t.say('Refund');
  await reset(t, before);
  await t.say('Refund');

  expect(await t.complete({ toolUseId: 'a', result: 'Paid' })).toMatchObject({ reply: 'Paid.', pending: [] });

  expect(resultsIn(t.requests[3])).toMatchObject([{ tool_use_id: 'b', content: 'Paid' }]);
  expect(await t.complete({ toolUseId: 'a', error: 'No' })).toMatchObject({ verdict: 'already_decided', reply: '' });
  expect(refund.runs).toHaveLength(1);
});
