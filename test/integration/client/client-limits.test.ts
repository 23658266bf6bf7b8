import fastify from 'fastify';
import * as exported from 'holdline/client';
import { holdlineApi } from 'holdline/http';
import { NO_USAGE } from '../../../contract/budgets';
import { createConversation } from '../../../store/conversations/conversations';
import { initialState } from '../../../workflows/rules/state';
import { statusOf } from '../../../workflows/rules/status';
import { useDeployments } from '../../support/deployments';
import { useTemporal } from '../../support/harness';
import { useProcesses } from '../../support/processes';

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

describe('bad input', () => {
  const DEEP_JSON = `${'['.repeat(50_000)}${']'.repeat(50_000)}`;
  const deep = JSON.parse(DEEP_JSON);
  const circular = { id: 'ada' };
  circular.self = circular;
  const long = 'x'.repeat(100_000);

  test('to any method of the client is an InvalidInputError, and sends nothing', async () => {
    const { client, open } = await deploy();
    const chat = await open();
    const start = (principal) => client.start({ agent: 'support', principal });
    const calls = [
      ...[{ id: 'ada', deep }, circular, { id: 'ada', long }, { id: 'a\0' }, { id: '\ud800' }, { id: 'a', n: 1n }].map(
        (principal) => () => start(principal),
      ),
      () => start({ id: 'ada', many: Array(1_000_000).fill(undefined) }),
      () => client.start(undefined),
      async () => client.conversation(deep).status(),
      ...[-1, 1.5, NaN, Infinity, 1e30, 'ten', deep].flatMap((odd) => [
        () => client.conversations({ limit: odd }),
        () => client.approvals({ limit: odd }),
        () => chat.takeOver({ by: 'sam' }, { timeout: odd }),
        () => chat.events({ after: odd, follow: false }).next(),
      ]),
      ...['\0', '\ud800', long, 7, deep].flatMap((odd) => [
        () => client.conversations({ after: odd }),
        () => client.approvals({ after: odd }),
        () => client.erase({ principalId: odd, by: 'sam' }),
        () => client.erase({ conversationId: chat.id, by: odd }),
      ]),
      () => client.conversations({ agent: deep }),
      () => client.approvals({ toolUseId: deep }),
      () => client.conversations(null),
      () => client.erase(undefined),
      () => chat.send('Hello', null),
      () => chat.settled({ signal: 'soon' }),
    ];

    const outcomes = [];
    for (const call of calls) outcomes.push(await (async () => call())().catch((error) => error));

    const others = outcomes.flatMap((outcome, index) =>
      outcome instanceof exported.InvalidInputError && outcome.message.length < 1_000
        ? []
        : `${index} ${calls[index]}: ${outcome}`,
    );
    expect(others).toEqual([]);
    expect(await chat.status()).toMatchObject({ state: 'idle', offset: 0 });
  });

  test('to any route is a short 4xx', async () => {
    const { client, store, open, cleanups } = await deploy();
    await store.db.insertInto('holdline_agents').values({ name: 'support' }).execute();
    const path = `/conversations/${(await open()).id}`;
    let caller;
    const app = fastify({ forceCloseConnections: true });
    cleanups.add(() => app.close());
    await app.register(holdlineApi, { client, authenticate: () => caller, limits: { writesPerMinute: 1_000 } });
    const address = await app.listen({ host: '127.0.0.1', port: 0 });
    const [ada, sam] = [{ id: 'ada' }, { id: 'sam', roles: ['staff'] }];
    const posts = [
      'messages',
      'approvals/a',
      'withdrawals/a',
      'resolutions/a',
      'takeover',
      'replies',
      'handback',
      'budget',
    ];
    const approve = '{"decision":"approve"}';
    const requests = [
      ...['/conversations', ...posts.map((post) => `${path}/${post}`)].flatMap((url) =>
        [DEEP_JSON, `{"text":${DEEP_JSON}}`, `{"${long}":1}`, '{"a'].map((body) => [sam, url, body]),
      ),
      [sam, `${path}/approvals/a`, `{"decision":"approve","input":{"a":${DEEP_JSON}}}`],
      [sam, `${path}/approvals/%00`, approve],
      [{ id: 'sam', roles: ['staff', ...Array(200).fill('role')] }, `${path}/approvals/a`, approve],
      [{ id: 'ada', deep }, '/conversations', '{"agent":"support"}'],
      ...[
        { id: 'a\0' },
        { id: '\ud800' },
        { id: deep },
        { id: 'a', roles: null },
        { id: 'a', roles: 'staff' },
        { id: 'a', roles: [deep] },
      ].flatMap((odd) => [
        [odd, '/me'],
        [odd, '/conversations'],
      ]),
      ...['limit=0', 'limit=1e99', 'after=%00', 'after=nothing', 'after=a&after=b'].flatMap((query) => [
        [sam, `/conversations?${query}`],
        [sam, `/approvals?${query}`],
      ]),
      ...['/conversations/%00', '/conversations/%ED%A0%80', `${path}/events?after=-1`].map((url) => [ada, url]),
    ];

    const others = [];
    for (const [who, url, payload] of requests) {
      caller = who;
      const post = payload && { method: 'POST', body: payload, headers: { 'content-type': 'application/json' } };
      const response = await fetch(`${address}/v1${url}`, { ...post });
      const [statusCode, body] = [response.status, await response.text()];
      if (statusCode < 400 || statusCode >= 500 || body.length > 1_000) others.push(`${statusCode} ${url}`);
    }

    expect(others).toEqual([]);
  });
});
