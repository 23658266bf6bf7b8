import { randomUUID } from 'node:crypto';
import fastify from 'fastify';
import { connect, InvalidInputError } from 'holdline/client';
import { holdlineApi } from 'holdline/http';
import { reply, toolUse } from 'holdline/testing';
import { ofType, refundTool, useTemporal, workflowOf } from '../../support/harness';
import { useProcesses } from '../../support/processes';

const temporal = useTemporal();
const shell = useProcesses();
const PATIENT = { timeout: 60_000 };
const REFUSED = { verdict: 'invalid_input', problem: expect.stringMatching(/"ticket-7".*new id/) };
const approval = (toolUseId) => ({ toolUseId, decision: 'approve', by: 'sam', roles: ['staff'], id: 'ticket-7' });

async function twoWaitingRefunds() {
  const refund = refundTool();
  const calls = ['a', 'b'].map((id) => toolUse('refund', { order: id }, id));
  const t = await temporal.start({ tools: [refund] }, [reply(...calls)], { respond: () => reply('Noted.') });
  await t.say('Refund both');
  return Object.assign(t, { runs: refund.runs });
}

/** A conversation that no worker serves. */
async function withChat(options, use) {
  const client = await connect({ ...(await shell.pointAt(temporal.server)), ...options });
  await use(await client.start({ agent: 'support', principal: { id: 'ada' } })).finally(() => client.close());
}

test('of two decisions that race under one id, one is refused, and the other can be sent again', async () => {
  const t = await twoWaitingRefunds();

  const rulings = await Promise.all(['a', 'b'].map((call) => t.chat.decide(approval(call), PATIENT)));

  expect(rulings).toEqual(expect.arrayContaining([{ verdict: 'accepted' }, REFUSED]));
  const [decided] = ofType(await t.events(), 'decision');
  expect(await t.chat.decide(approval(decided.toolUseId), PATIENT)).toEqual({ verdict: 'accepted' });
  expect((await t.settled()).pending).toHaveLength(1);
});

test('an id that came from Temporal UI, or that the client chose, is held to its payload too', async () => {
  const t = await twoWaitingRefunds();
  await workflowOf(t).signal('approval', approval('a'));
  await t.until(({ type }) => type === 'decision');
  const { id } = await t.chat.send('Thanks');

  expect(await t.chat.decide(approval('b'))).toEqual(REFUSED);
  expect(await t.chat.decide({ ...approval('a'), input: { order: 'a', amount: 1 } })).toEqual(REFUSED);
  expect(await t.chat.decide(approval('a'))).toEqual({ verdict: 'accepted' });
  await expect(t.chat.send('No thanks', { id })).rejects.toThrow(InvalidInputError);
  expect(await t.chat.send('Thanks', { id })).toEqual({ id });
});

test('every signal takes a retry, in any order of keys, and refuses another payload', () =>
  withChat({}, async (chat) => {
    const SIGNALS = [
      ['decide', approval('a'), { decision: 'reject' }],
      ['resolve', { toolUseId: 'a', happened: true, by: 'sam' }, { happened: false }],
      ['withdraw', { toolUseId: 'a' }, { toolUseId: 'b' }],
      ['takeOver', { by: 'sam' }, { by: 'kim' }],
      ['reply', { by: 'sam', text: 'Yes' }, { text: 'Yes?' }],
      ['handBack', { by: 'sam' }, { note: 'Done' }],
      ['raiseBudget', { by: 'sam', budget: { roundsPerTurn: 5 } }, { budget: { roundsPerTurn: 50 } }],
      ['inform', { text: 'Shipped' }, { wake: false }],
      ['cancelFollowUp', { followUpId: 'a' }, { followUpId: 'b' }],
      ['complete', { toolUseId: 'a', result: { usd: 1 } }, { result: { usd: 2 } }],
      ['close', { outcome: 'resolved', by: 'sam' }, { outcome: 'abandoned' }],
      ['rate', { score: 5 }, { score: 1 }],
    ];
    for (const [method, payload, change] of SIGNALS) {
      const send = (fields) => chat[method]({ ...fields, id: 'ticket-7' }, { timeout: 0 });
      const retry = Object.fromEntries(Object.entries(payload).reverse());
      const rulings = [await send(payload), await send(retry), await send({ ...payload, ...change })];
      expect([method, ...rulings]).toEqual([method, { verdict: 'queued' }, { verdict: 'queued' }, REFUSED]);
    }

    await chat.updatePrincipal({ tier: 'gold' }, { id: 'ticket-7', timeout: 0 });
    expect(await chat.updatePrincipal({ tier: 'basic' }, { id: 'ticket-7' })).toEqual(REFUSED);
    await chat.send('Hello', { id: 'ticket-7' });
    await expect(chat.send('Goodbye', { id: 'ticket-7' })).rejects.toThrow(/"ticket-7".*new id/);
  }));

test('a retry is recognised though redaction never gives the same text, and by nothing that it took out', () =>
  withChat({ redact: (text) => text.replace(/\d{4}/, randomUUID()) }, async (chat) => {
    await chat.send('My PIN is 1234', { id: 'one' });

    await chat.send('My PIN is 1234', { id: 'one' });
    await chat.send('My PIN is 4321', { id: 'one' });

    await expect(chat.send('Your PIN is 1234', { id: 'one' })).rejects.toThrow(InvalidInputError);
    expect((await chat.status()).offset).toBe(1);
  }));

test('over HTTP, a key that comes again with another body gets 400', async () => {
  const t = await twoWaitingRefunds();
  const app = fastify();
  const authenticate = ({ headers }) => ({ id: headers.authorization, roles: ['staff'] });
  await app.register(holdlineApi, { client: t.client, authenticate });
  async function post(who, path, payload) {
    const headers = { authorization: who, 'idempotency-key': 'k' };
    const url = `/v1/conversations/${t.chat.id}/${path}`;
    return (await app.inject({ method: 'POST', url, headers, payload })).statusCode;
  }

  const statuses = [];
  for (const decision of ['approve', 'approve', 'reject'])
    statuses.push(await post('sam', 'approvals/a', { decision }));
  for (const text of ['Hello', 'Hello', 'Goodbye']) statuses.push(await post('ada', 'messages', { text }));
  await app.close();

  expect(statuses).toEqual([200, 200, 400, 202, 202, 400]);
});
