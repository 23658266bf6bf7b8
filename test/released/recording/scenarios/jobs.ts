import type { Recording } from '../recording';
import { call, reply, replyWithCall, untilSaved, type Scenario, type Scenarios } from '../scenario';
import { withUsersWorker } from '../users-worker';

const USERS_QUEUE = 'bookings';

async function startJob(t: Recording, id: string, { tool = 'credit', ...options }: Record<string, unknown> = {}) {
  t.backend.answer(`${tool}.run`, t.release.later(options));
  await t.say('Send it', replyWithCall(tool as string, id));
  await t.runs.untilQuiet();
}

const complete = (t: Recording, toolUseId: string, ending: object = { result: 'Packed.' }) =>
  t.signal('completion', { toolUseId, ...ending });

const everyEnding: Scenario['play'] = async (t) => {
  await startJob(t, 'a');
  await t.runs.snapshot('waiting');
  await t.say('Any news?');
  await complete(t, 'a');
  await complete(t, 'a', { error: 'Too late.' });
  await startJob(t, 'b');
  await complete(t, 'b', { error: 'Out of stock.' });
  await startJob(t, 'c');
  await complete(t, 'c', { unknown: true });
  await t.signal('resolution', { toolUseId: 'c', happened: true, by: 'sam' });
};

/** Has Claude call the workflow tool, and ends the user's workflow with `end`. */
async function rebook(t: Recording, id: string, end: (child) => Promise<unknown>) {
  await t.say('Rebook', replyWithCall('rebook', id));
  const job = await t.watch('job', `job-${id}`);
  const isStart = ({ type }) => type === 'childWorkflowExecutionStarted';
  const { attributes } = (await job.until((events) => events.some(isStart))).find(isStart);
  if (id === 'returns') await job.snapshot('open');
  await end(t.server.temporal.workflow.getHandle(attributes.workflowExecution.workflowId));
  await job.untilEnded();
  await t.runs.untilQuiet();
}

export const jobs: Scenarios = {
  'jobs-that-end': { notifies: true, play: everyEnding },
  'jobs-across-renewals': { worker: { historyLimit: 20 }, encrypted: true, play: everyEnding },
  'jobs-that-expire': {
    async play(t) {
      await startJob(t, 'a', { expiresAfter: 2_000 });
      await untilSaved(t, ({ type }) => type === 'outcome_unknown');
      await complete(t, 'a');
      await startJob(t, 'b', { tool: 'status', expiresAfter: 2_000 });
      await untilSaved(t, ({ outcome }) => outcome === 'failed');
    },
  },
  'job-completed-before-its-tool-returns': {
    async play(t) {
      const run = t.backend.hold('credit.run', t.release.later());
      t.script(reply(call('credit', 'a'), call('email', 'b')));
      await t.chat.send('Send it');
      await run.reached;
      await t.chat.complete({ toolUseId: 'a', result: 'Packed.' }, { timeout: 60_000 });
      run.release();
    },
  },
  'job-after-an-approval-with-messages-queued': {
    agent: { whileWaiting: 'queue' },
    async play(t) {
      t.backend.answer('refund.run', t.release.later());
      await t.say('Refund', reply(call('refund', 'a'), call('credit', 'b')));
      await t.approve('a');
      await t.say('Any news?');
      await complete(t, 'a');
    },
  },
  'job-that-outlasts-its-run-and-its-conversation': {
    async play(t) {
      await startJob(t, 'a');
      await t.terminate();
      await t.say('Hello?');
      await t.signal('close', { outcome: 'resolved', by: 'sam' });
      await t.runs.keepNewest();
      await t.chat.complete({ toolUseId: 'a', result: 'Packed.' });
    },
  },
  'workflow-tool': {
    rebooksOn: USERS_QUEUE,
    play: (t) =>
      withUsersWorker(t, USERS_QUEUE, async () => {
        await rebook(t, 'returns', (child) => child.signal('end', { returns: { seat: '1A' } }));
        await rebook(t, 'refuses', (child) => child.signal('end', { refuses: 'No seats.' }));
        await rebook(t, 'crashes', (child) => child.signal('end', { crashes: true }));
        await rebook(t, 'terminated', (child) => child.terminate());
        await rebook(t, 'cancelled', (child) => child.cancel());
      }),
  },
};
