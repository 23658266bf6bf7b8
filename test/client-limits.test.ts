import * as exported from 'holdline/client';
import { NO_USAGE } from '../contract/budgets';
import { createConversation } from '../store/conversations';
import { initialState } from '../workflows/rules/state';
import { statusOf } from '../workflows/rules/status';
import { useDeployments } from './support/deployments';
import { useTemporal } from './support/harness';
import { useProcesses } from './support/processes';

const deploy = useDeployments(useTemporal({ skipTime: false }), useProcesses());

test('every error class that a caller can meet is exported', () => {
  const names = ['ClosedError', 'IdTakenError', 'InvalidInputError', 'UnknownConversationError', 'UnreachableError'];

  expect(Object.keys(exported)).toEqual(expect.arrayContaining(names));
});

describe('paging', () => {
  /** Conversations a to d, of which d is the newest. */
  async function four() {
    const { client, store } = await deploy();
    for (const [day, id] of ['a', 'b', 'c', 'd'].entries()) {
      await createConversation(store.db, id, 'support', { id: 'ada' });
      await store.write(id, async ({ row }) => void (row.created_at = `2020-01-0${day + 1}T00:00:00.000Z`));
    }
    const after = async (id) => (await client.conversations({ after: id })).map((one) => one.id);
    const tombstone = (id) =>
      store.db
        .insertInto('holdline_erasures')
        .values({ id, at: '2020-01-02T12:00:00.000Z', erased_by: 'sam' })
        .execute();
    return { client, store, after, tombstone };
  }

  test('goes on after an erased conversation', async () => {
    const { client, after } = await four();

    await client.erase({ conversationId: 'c', by: 'sam' });

    expect(await after('c')).toEqual(['b', 'a']);
  });

  test('goes on after one that the first release erased, on this schema or on its own', async () => {
    const { store, after, tombstone } = await four();

    await tombstone('d');
    await store.db.deleteFrom('holdline_conversations').where('id', '=', 'd').execute();
    await tombstone('long-gone');

    expect(await after('d')).toEqual(['c', 'b', 'a']);
    expect(await after('long-gone')).toEqual(['b', 'a']);
  });

  test('refuses an id that never existed', async () => {
    await expect((await four()).after('e')).rejects.toThrow(/no conversation "e"/);
  });
});

test('send refuses once 2,000 messages wait, also among concurrent ones, and still takes a retry', async () => {
  const { store, open } = await deploy();
  const chat = await open();
  const status = { ...statusOf(initialState('ada', NO_USAGE)), queued: 1_996 };
  await store.write(chat.id, async ({ row }) => void (row.status = JSON.stringify(status)));
  await chat.send('Hello', { id: 'first' });

  const outcomes = await Promise.allSettled(Array.from({ length: 10 }, () => chat.send('Hello')));

  expect(outcomes.filter(({ status }) => status === 'fulfilled')).toHaveLength(3);
  await expect(chat.send('Hello')).rejects.toThrow(exported.QueueFullError);
  await expect(chat.send('Hello')).rejects.toThrow(/2000 messages/);
  expect(await chat.send('Hello', { id: 'first' })).toEqual({ id: 'first' });
  expect((await chat.status()).queued).toBe(2_000);
});
