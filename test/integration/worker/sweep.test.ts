import { randomUUID } from 'node:crypto';
import { NO_USAGE } from '../../../contract/budgets';
import { createConversation } from '../../../store/conversations/conversations';
import { appendEvent } from '../../../store/events/event-log';
import { addCall } from '../../../store/ledger/ledger';
import { addPending } from '../../../store/ledger/pending';
import { saveSignal } from '../../../store/ledger/signals';
import { Sweep } from '../../../worker/sweep';
import { initialState } from '../../../workflows/rules/state';
import { statusOf } from '../../../workflows/rules/status';
import { eventsOf, useDeployments } from '../../support/deployments';
import { eventually, ofType, useTemporal } from '../../support/harness';
import { useProcesses } from '../../support/processes';
import { useTemporalRequests } from '../../support/temporal-requests';

const temporal = useTemporal({ skipTime: false });
const deploy = useDeployments(temporal, useProcesses());
const recordRequests = useTemporalRequests();
const newSweep = (deployment) => new Sweep(deployment, () => true, new AbortController().signal);
const inHours = (hours) => new Date(Date.now() + hours * 3_600_000).toISOString();
const hasRun = (id) =>
  temporal.server.temporal.workflow
    .getHandle(`holdline-${id}`)
    .describe()
    .then(
      () => true,
      () => false,
    );

/** A conversation whose run Temporal does not have, as after its restore from an older backup. */
async function lost(store, fill) {
  const id = randomUUID();
  await createConversation(store.db, id, 'support', { id: 'ada' });
  await store.write(id, async (locked) => {
    locked.row.run_id = randomUUID();
    await fill(locked);
  });
  return id;
}

const approvals = (count, since, expiresAt) => async (locked) => {
  const pending = [];
  for (let index = 0; index < count; index++) {
    const toolUseId = `call-${index}`;
    pending.push({ kind: 'approval', from: 'staff', tool: 'refund', summary: 'Refund', toolUseId, since, expiresAt });
    await addCall(locked, 'entry', { id: toolUseId, name: 'refund', input: {} });
    await addPending(locked, pending[index]);
  }
  locked.row.status = JSON.stringify({
    ...statusOf(initialState('ada', NO_USAGE)),
    state: 'awaiting_approval',
    pending,
  });
};

const unjudgedMessage = async (locked) => {
  await appendEvent(locked, { type: 'message', id: 'one', text: 'Hello' });
  await saveSignal(locked, { signal: 'message', id: 'one', verdict: null, run_id: locked.row.run_id });
};

const queuedMessage = async (locked) => {
  await appendEvent(locked, { type: 'message', id: 'one', text: 'Hello' });
  const snapshot = { ...initialState('ada', NO_USAGE), queue: ['message:one'] };
  Object.assign(locked.row, { snapshot: JSON.stringify(snapshot), status: JSON.stringify(statusOf(snapshot)) });
};

test('a lost run is replaced if its approval is overdue, however many older ones wait, or if it was working', async () => {
  const { store, client, work } = await deploy();
  const waiting = await lost(store, approvals(150, inHours(-9), inHours(9)));
  const overdue = await lost(store, approvals(1, inHours(-2), inHours(-1)));
  const unanswered = [await lost(store, unjudgedMessage), await lost(store, queuedMessage)];

  await work();

  await eventually(() => hasRun(overdue));
  for (const chat of unanswered.map((id) => client.conversation(id))) {
    await chat.settled();
    expect(ofType(await eventsOf(chat), 'reply')).toHaveLength(1);
  }
  expect(await hasRun(waiting)).toBe(false);
});

test('a stored signal that the open run never got is sent again', async () => {
  const { store, open, work, internals } = await deploy();
  const chat = await open();
  await work();
  await chat.takeOver({ by: 'sam' });
  await store.write(chat.id, unjudgedMessage);

  await eventually(async () => {
    await newSweep(internals).pass();
    return (await chat.status()).state !== 'working';
  });

  expect(await chat.status()).toMatchObject({ state: 'with_human', queued: 1 });
});

test('Temporal is asked about a working conversation only once it stands still, and then seldom', async () => {
  const { store, internals } = await deploy();
  const sweep = newSweep(internals);
  await sweep.pass();
  const id = await lost(store, unjudgedMessage);
  const requests = recordRequests();

  const looks = [];
  for (let passes = 0; passes < 4; passes++) {
    await sweep.pass();
    looks.push(requests.splice(0).includes('DescribeWorkflowExecution'));
  }

  expect(looks).toEqual([false, true, false, false]);
  expect(await hasRun(id)).toBe(true);
});
