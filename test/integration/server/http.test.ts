import fastify from 'fastify';
import { later } from 'holdline';
import { holdlineApi } from 'holdline/http';
import { apiError, reply, toolUse } from 'holdline/testing';
import { eventually, latch, orderTool, refundTool, useTemporal } from '../../support/harness';

const { start } = useTemporal();
const CALLERS = {
  ada: { id: 'ada' },
  alan: { id: 'alan' },
  sam: { id: 'sam', roles: ['staff'] },
  shop: { id: 'shop', roles: ['backend'] },
  backendAda: { id: 'ada', roles: ['backend'] },
  staffAda: { id: 'ada', roles: ['staff'] },
};
const asks = (id = 'a', order = 'SECRET-INPUT') => toolUse('refund', { order }, id);
let app, url;
afterEach(() => app.close());

async function serve(agent, fixtures, options = {}, testOptions = {}) {
  const t = await start(agent, fixtures, testOptions);
  app = fastify({ forceCloseConnections: true });
  await app.register(holdlineApi, {
    client: t.client,
    authenticate: ({ headers }) => CALLERS[headers.authorization],
    ...options,
  });
  url = await app.listen({ host: '127.0.0.1', port: 0 });
  return Object.assign(t, { path: `/conversations/${t.chat.id}` });
}

/** A GET, or with a body a POST. */
async function call(who, path, payload, headers) {
  const response = await fetch(`${url}/v1${path}`, {
    method: payload ? 'POST' : 'GET',
    body: JSON.stringify(payload),
    headers: { authorization: who, 'content-type': 'application/json', ...headers },
  });
  return { ...(await response.json()), code: response.status };
}

async function readUntil(who, path, text, headers) {
  const response = await fetch(`${url}/v1${path}/events`, { headers: { authorization: who, ...headers } });
  let stream = '';
  for await (const chunk of response.body.pipeThrough(new TextDecoderStream()))
    if ((stream += chunk).includes(text)) break;
  return stream;
}

test('a customer starts a conversation, sends once for each key, and resumes the stream', async () => {
  const t = await serve({}, [reply('Hello.')]);
  const { id } = await call('alan', '/conversations', { agent: 'support' });
  const path = `/conversations/${id}`;

  for (let times = 0; times < 2; times++) {
    expect(await call('alan', `${path}/messages`, { text: 'Hi\n\ndata: x' }, { 'idempotency-key': 'k' })).toEqual({
      code: 202,
      id: 'k',
    });
  }

  const ids = (stream) => stream.match(/^id: \d+/gm);
  expect(ids(await readUntil('alan', path, 'turn_ended'))).toEqual(['id: 1', 'id: 2', 'id: 3', 'id: 4']);
  expect(ids(await readUntil('alan', path, 'turn_ended', { 'last-event-id': '2' }))).toEqual(['id: 3', 'id: 4']);
  expect((await call('alan', '/conversations')).items).toMatchObject([{ id }]);
  const first = await call('sam', '/conversations?limit=1');
  expect((await call('sam', `/conversations?after=${first.next}`)).items).toMatchObject([{ id: t.chat.id }]);
});

test('each refusal has its status', async () => {
  const t = await serve({ tools: [refundTool()] }, [reply(asks()), reply('Refunded.')]);
  await t.say('Refund');
  const approve = async (who, extra) =>
    (await call(who, `${t.path}/approvals/a`, { decision: 'approve', ...extra })).code;

  expect((await call('nobody', t.path)).code).toBe(401);
  expect(await call('ada', '/conversations', { agent: 'nope' })).toEqual({
    code: 400,
    error: 'There is no agent named "nope". The agents are: support.',
  });
  for (const path of [t.path, `${t.path}/events`, '/conversations/%00'])
    expect((await call('alan', path)).code).toBe(404);
  expect((await call('ada', '/approvals')).code).toBe(403);
  expect((await call('sam', `${t.path}/messages`, { text: 'Hi' })).code).toBe(403);
  expect((await call('staffAda', `${t.path}/takeover`, {})).code).toBe(403);
  expect([await approve('alan'), await approve('ada'), await approve('staffAda')]).toEqual([404, 403, 403]);
  expect([await approve('ada', { by: 'sam' }), await approve('sam', { input: { order: 1 } })]).toEqual([400, 400]);
  expect([await approve('sam'), await approve('sam')]).toEqual([200, 409]);
  expect((await call('ada', `${t.path}/withdrawals/a`, {})).code).toBe(409);
  await t.settled();
});

test('customers never get thinking, tool input or output, notes or causes, and staff get all but thinking', async () => {
  const refund = refundTool({
    approval: { from: 'staff', summary: () => 'SECRET-SUMMARY' },
    run: () => 'SECRET-OUTPUT',
  });
  const t = await serve({ tools: [refund] }, [
    reply({ type: 'thinking', thinking: 'SECRET-THOUGHT' }, asks()),
    apiError(401, 'SECRET-CAUSE'),
  ]);
  await t.say('Refund');
  const status = await call('ada', t.path);
  await call('sam', `${t.path}/approvals/a`, { decision: 'approve', note: 'SECRET-NOTE' });
  await t.settled();
  await call('sam', `${t.path}/replies`, { text: 'Sam here.' });
  await call('sam', `${t.path}/budget`, { roundsPerTurn: 20 });
  await call('sam', `${t.path}/handback`, { note: 'SECRET-HANDBACK' });

  expect(status.pending).toMatchObject([{ tool: 'refund', from: 'staff' }]);
  expect(JSON.stringify(status) + (await readUntil('staffAda', t.path, 'handback'))).not.toContain('SECRET');
  expect(new Set((await readUntil('sam', t.path, 'handback')).match(/(?<=SECRET-)\w+/g))).toEqual(
    new Set(['INPUT', 'SUMMARY', 'NOTE', 'CAUSE', 'HANDBACK']),
  );
  expect((await call('sam', t.path)).budget.roundsPerTurn).toBe(20);
});

test("the inbox is paged oldest first, without the customer's own confirmations", async () => {
  const tools = [refundTool(), orderTool('cancel', { approval: { from: 'customer' } })];
  const t = await serve({ tools }, [
    reply(asks('z', '1'), toolUse('cancel', { order: '1' })),
    reply(asks('a', '2'), asks('b', '3')),
  ]);
  await t.say('Refund one');
  await t.say('And two more');

  const first = await call('sam', '/approvals?limit=2');
  const second = await call('sam', `/approvals?limit=2&after=${first.next}`);

  expect([...first.items, ...second.items].map(({ toolUseId }) => toolUseId)).toEqual(['z', 'a', 'b']);
  expect(second.next).toBeNull();
});

test('each limit refuses with its number, and a reader who leaves frees their stream', async () => {
  const limits = { bodyBytes: 100, writesPerMinute: 6, conversationsPerHour: 1, queuedMessages: 1, openStreams: 1 };
  const t = await serve({}, [{ ...reply('Well'), hold: latch().opened }], { limits });
  const say = (text) => call('ada', `${t.path}/messages`, { text });
  const refused = (code, words) => ({ code, error: expect.stringContaining(words) });
  await t.chat.send('Hello');
  await t.until(({ type }) => type === 'text_delta');

  expect(await say('x'.repeat(100))).toEqual(refused(413, '100 bytes'));
  expect(await say(' ')).toEqual(refused(400, 'blank'));
  await say('One');
  expect(await say('Two')).toEqual(refused(429, '1 unanswered'));
  await call('ada', '/conversations', { agent: 'support' });
  expect(await call('ada', '/conversations', { agent: 'support' })).toEqual(
    refused(429, '1 new conversations per hour'),
  );
  expect(await say('Three')).toEqual(refused(429, '6 messages'));

  const open = () => fetch(`${url}/v1${t.path}/events`, { headers: { authorization: 'ada' } });
  const reader = await open();
  expect((await open()).status).toBe(429);
  await reader.body.cancel();
  await eventually(async () => (await open()).ok);
  expect((await call('sam', `${t.path}/takeover`, {})).code).toBe(200);
});

test.each([
  [[], null],
  [['https://shop.example'], 'https://shop.example'],
])('with origins %j, CORS allows %s', async (origins, allowed) => {
  await serve({}, [], { origins });
  const allow = async (origin) =>
    (await fetch(`${url}/v1/me`, { headers: { origin } })).headers.get('access-control-allow-origin');

  expect([await allow('https://shop.example'), await allow('https://other.example')]).toEqual([allowed, null]);
});

test('health, readiness and OpenAPI need no token', async () => {
  await serve({}, []);

  expect([(await fetch(`${url}/health`)).status, (await fetch(`${url}/ready`)).status]).toEqual([200, 200]);
  const { paths } = await (await fetch(`${url}/v1/openapi.json`)).json();
  expect(
    paths['/v1/conversations/{id}/approvals/{toolUseId}'].post.requestBody.content['application/json'].schema.required,
  ).toEqual(['decision']);
});

test('a body names no actor, role or call, and a value out of the bounds in OpenAPI gets a verdict', async () => {
  const refund = refundTool({ approval: { from: 'staff', role: 'manager' } });
  const t = await serve({ tools: [refund] }, [reply(asks())]);
  await t.say('Refund');

  for (const claim of [{ operator: true }, { roles: ['manager'] }, { by: 'mia' }, { toolUseId: 'a' }, { id: 'x' }]) {
    const error = expect.stringContaining(Object.keys(claim)[0]);
    expect(await call('sam', `${t.path}/approvals/a`, { decision: 'approve', ...claim })).toEqual({ code: 400, error });
  }
  expect(refund.runs).toEqual([]);

  const { paths } = await (await fetch(`${url}/v1/openapi.json`)).json();
  const { schema } = paths['/v1/conversations/{id}/rating'].post.requestBody.content['application/json'];
  expect(schema.properties.score).toMatchObject({ minimum: 1, maximum: 5 });
  for (const score of [0, 4.5, 7.5]) {
    expect(await call('ada', `${t.path}/rating`, { score })).toEqual({
      code: 400,
      verdict: 'invalid_input',
      error: 'Not accepted: score must be a whole number from 1 to 5',
    });
  }
});

test('only the backend brings news, updates the principal and ends a job, and the customer sees none of it', async () => {
  const agent = {
    tools: [refundTool({ approval: 'none', run: () => later() })],
    context: ({ principal }) => principal.tier,
    checkReply: ({ text }) => (text.includes('SECRET') ? { retry: 'SECRET' } : undefined),
  };
  const t = await serve(agent, [reply(asks()), reply('SECRET'), reply('Paid.')]);
  await t.say('Refund');
  const requests = [
    ['news', { id: 'one', text: 'SECRET-NEWS', wake: false }],
    ['news', { id: 'two', text: 'SECRET', at: '2035-01-01T00:00:00Z' }],
    ['news', { id: 'three', text: 'SECRET', at: '2035-01-01T00:00:00Z' }],
    ['follow-up-cancellations', { followUpId: 'two' }],
    ['principal', { attributes: { tier: 'SECRET-TIER' } }],
    ['completions/a', { result: 'SECRET-RESULT' }],
  ];

  for (const [path, body] of requests) {
    for (const who of ['ada', 'alan', 'sam', 'backendAda'])
      expect((await call(who, `${t.path}/${path}`, body)).code).toBe(403);
    expect(await call('shop', `${t.path}/${path}`, body)).toEqual({ code: 200, verdict: 'accepted' });
  }

  await t.settled();
  expect(JSON.stringify(t.requests[2])).toMatch(/SECRET-RESULT.*SECRET-NEWS.*SECRET-TIER/);
  expect((await call('shop', `${t.path}/completions/a`, { error: 'No' })).code).toBe(409);
  expect((await call('shop', t.path)).code).toBe(404);
  expect((await call('sam', t.path)).followUps).toMatchObject([{ id: 'three' }]);
  expect(JSON.stringify([await call('ada', t.path), await readUntil('ada', t.path, 'Paid.')])).not.toContain('SECRET');
});
