import { execFile } from 'node:child_process';

import { promisify } from 'node:util';
import { connect, InvalidInputError, UnknownConversationError } from 'holdline/client';
import { freePort } from '../../../worker/ports';
import { useTemporal } from '../../support/harness';
import { useProcesses } from '../../support/processes';

const temporal = useTemporal();
const shell = useProcesses();
const ada = { agent: 'support', principal: { id: 'ada' } };
let client;
afterEach(() => client?.close());
const open = async (address = temporal.server.address) => (client = await connect(await shell.pointAt({ address })));

test('send, status, events and decide all answer when no worker runs', async () => {
  const chat = await (await open()).start(ada);

  await chat.send('Hello', { id: 'one' });
  await chat.send('Hello', { id: 'one' });

  expect(await chat.status()).toMatchObject({ state: 'working', offset: 1 });
  expect((await chat.events().next()).value).toMatchObject({ type: 'message', text: 'Hello', offset: 1 });
  expect(await chat.decide({ toolUseId: 'a', decision: 'approve', by: 'sam' }, { timeout: 1 })).toEqual({
    verdict: 'queued',
  });
});

test('bad input is refused with its limit named', async () => {
  const chat = await (await open()).start({ ...ada, id: 'taken' });

  await expect(chat.send(' \n\0')).rejects.toThrow(/must not be blank/);
  await expect(chat.send('x'.repeat(20_001))).rejects.toThrow(/at most 20000 characters/);
  await expect(client.start({ ...ada, principal: { id: '' } })).rejects.toThrow(InvalidInputError);
  await expect(client.start({ ...ada, principal: { id: 'alan' }, id: 'taken' })).rejects.toThrow(
    /another agent or principal/,
  );
  await expect(client.conversation('missing').send('Hello')).rejects.toThrow(UnknownConversationError);
  expect((await chat.status()).offset).toBe(0);
});

test('a missing Temporal is named, with the remedy', async () => {
  await open(`127.0.0.1:${await freePort()}`);

  await expect(client.start(ada)).rejects.toThrow(/Temporal does not answer at 127.0.0.1.*TEMPORAL_ADDRESS/);
  expect(await client.conversations()).toEqual([]);
});

test("holdline/client loads without the worker's native module", async () => {
  const script = "require('holdline/client'); console.log(Object.keys(require.cache).join())";

  const { stdout } = await promisify(execFile)(process.execPath, ['-e', script], { cwd: __dirname });

  expect(stdout).toContain('@temporalio/client');
  expect(stdout).not.toContain('core-bridge');
});
