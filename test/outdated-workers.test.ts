import { randomBytes } from 'node:crypto';
import { OutdatedWorkerError } from 'holdline/client';
import { sendSignal } from '../client/send-signal';
import { lackedByFirstRelease } from '../contract/first-release-signals';
import { findSignal } from '../store/signals';
import { Sweep } from '../worker/sweep';
import { eventsOf, passOverAsFirstRelease, useDeployments } from './support/deployments';
import { useTemporal } from './support/harness';
import { useProcesses } from './support/processes';

const temporal = useTemporal({ skipTime: false });
const deploy = useDeployments(temporal, useProcesses());
const newSignal = { name: 'invented', payload: { id: 'one' } };
const newField = { name: 'takeover', payload: { id: 'two', by: 'sam', invented: true } };
const passOver = ({ taskQueue }) => passOverAsFirstRelease(temporal.server.temporal, taskQueue);

test.each([
  ['invented', {}, 'invented'],
  ['constructor', {}, 'constructor'],
  ['message', { id: 'a', text: 'Hi', invented: [] }, 'message.invented'],
  ['message', { id: 'a', text: 'Hi', invented: undefined }, undefined],
  ['budget', { by: 'sam', budget: { invented: 1 } }, 'budget.budget.invented'],
  ['approval', { toolUseId: 'a', input: { anything: 1 } }, undefined],
])('of %s with %j, the first release lacks %s', (signal, payload, lacked) => {
  expect(lackedByFirstRelease(signal, payload)).toBe(lacked);
});

test('what the first release lacks is refused while one of its workers polls, and all else is sent', async () => {
  const { internals, settings, open } = await deploy();
  const chat = await open();
  await passOver(settings);

  await expect(sendSignal(internals, chat.id, newSignal)).rejects.toThrow(OutdatedWorkerError);
  await expect(sendSignal(internals, chat.id, newField)).rejects.toThrow(/old-host.*"takeover.invented".*Upgrade/);

  expect((await chat.status()).state).toBe('idle');
  await chat.send('Hello');
});

test('a current worker is no obstacle, and gives its own verdict', async () => {
  const { internals, store, open, work } = await deploy();
  await work();
  const chat = await open();
  await chat.takeOver({ by: 'sam' });

  await sendSignal(internals, chat.id, newSignal);

  await chat.settled();
  expect((await findSignal(store.scope(chat.id), 'invented', 'one')).problem).toMatch(/this worker does not know/);
});

test.each([
  ['the client', (chat) => chat.status()],
  ['the sweep', (_chat, internals) => new Sweep(internals, () => true, new AbortController().signal).pass()],
])('a signal that waited, and that a worker of the first release passed over, is refused by %s', async (_, look) => {
  const { internals, settings, open } = await deploy({ payloadKeys: `one:${randomBytes(32).toString('base64')}` });
  const chat = await open();
  await sendSignal(internals, chat.id, newSignal);
  await sendSignal(internals, chat.id, newField);
  expect((await chat.status()).state).toBe('working');

  await passOver(settings);
  await look(chat, internals);

  const refusal = { type: 'signal_ignored', problem: expect.stringContaining('Upgrade every worker') };
  expect(await eventsOf(chat)).toEqual([expect.objectContaining(refusal), expect.objectContaining(refusal)]);
  expect((await chat.status()).state).toBe('idle');
});
