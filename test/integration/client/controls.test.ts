import fastify from 'fastify';
import { connect } from 'holdline/client';
import { holdlineApi } from 'holdline/http';
import { reply, toolUse } from 'holdline/testing';
import { sql } from 'kysely';
import { followTestClock } from '../../../activities/now';
import { GoneError } from '../../../agent/notify';
import { attachedStore } from '../../../store/attached-store';
import { saveControl } from '../../../store/controls/changes';
import { controlsFor } from '../../../store/controls/controls-for';
import { newStore, ON_POSTGRES } from '../../support/databases';
import { textOf } from '../../support/fake-slack';
import { eventually, latch, ofType, orderTool, refundTool, useTemporal } from '../../support/harness';
import { useSlack } from '../../support/slack-app';

const { start } = useTemporal();
const app = useSlack();
const ops = { agent: 'support', by: 'ops' };
const customer = (id, tenant = null) => ({ agent: 'support', tenant, principal_id: id });
const clients = [];
afterEach(() => Promise.all(clients.splice(0).map((client) => client.close())));

/** With neither Temporal nor a worker. */
async function storeAlone(databaseUrl = undefined) {
  const client = await connect({ databaseUrl: databaseUrl ?? (await newStore()) });
  clients.push(client);
  return { client, db: attachedStore(client).db };
}

test('a share takes the same customers each time, and keeps them when it is raised', async () => {
  const { db } = await storeAlone();
  const ids = Array.from({ length: 400 }, (_, index) => `c${index}`);
  async function inShare(share) {
    await saveControl(db, { ...ops, share }, []);
    const found = await Promise.all(ids.map((id) => controlsFor(db, customer(id))));
    return ids.filter((_, index) => found[index].isInShare);
  }

  const [none, tenth, half, all] = [await inShare(0), await inShare(0.1), await inShare(0.5), await inShare(1)];

  expect([none, all]).toEqual([[], ids]);
  expect(Math.abs(tenth.length - 40)).toBeLessThan(15);
  expect(Math.abs(half.length - 200)).toBeLessThan(25);
  expect(half).toEqual(expect.arrayContaining(tenth));
  // A release that changed these would move customers in and out of every share.
  expect(tenth.slice(0, 3)).toMatchInlineSnapshot(`
    [
      "c4",
      "c9",
      "c24",
    ]
  `);
});

test.runIf(ON_POSTGRES)('a change waits for a transaction that has read the old controls', async () => {
  const { db } = await storeAlone();
  const [read, claimed] = [latch(), latch()];
  const claim = db.transaction().execute(async (transaction) => {
    read.open(await controlsFor(transaction, customer('ada')));
    await claimed.opened;
  });
  await read.opened;

  const change = saveControl(db, { ...ops, mode: 'off' }, []);
  const waiting = sql`select 1 from pg_stat_activity where wait_event = 'advisory' and datname = current_database()`;
  await eventually(async () => (await waiting.execute(db)).rows.length > 0);
  expect((await controlsFor(db, customer('ada'))).agent).toBe('auto');
  claimed.open();
  await Promise.all([claim, change]);

  expect((await controlsFor(db, customer('ada'))).agent).toBe('off');
});

describe('a write whose worker stalls after the claim does not begin once "off" has returned', () => {
  async function stall(options, begin) {
    const refund = refundTool({ effect: 'at-most-once', once: ({ order }) => order, ...options });
    const t = await start({ tools: [refund] }, [reply(toolUse('refund', { order: '1' })), reply('That is that.')]);
    const started = attachedStore(t.client).db.selectFrom('holdline_calls').selectAll().where('started_at', '>', '');
    const [stalled, thawed] = [latch(), latch()];
    // A worker asks for the time between its claim and the tool's first line.
    onTestFinished(
      followTestClock(t.server.address, async () => {
        if (await started.executeTakeFirst()) await (stalled.open(), thawed.opened);
        return Date.now();
      }),
    );
    await begin(t);
    await stalled.opened;
    await t.client.control({ ...ops, tool: 'refund', mode: 'off' });
    thawed.open();
    return { t, refund, settled: await t.settled() };
  }

  test('and is refused', async () => {
    const { refund, settled } = await stall({ approval: 'none' }, (t) => t.chat.send('Refund'));

    expect(ofType(settled.events, 'tool_finished')).toMatchObject([{ outcome: 'failed' }]);
    expect(refund.runs).toEqual([]);
  });

  test('or waits, if it is approved, and is no repeat of itself afterwards', async () => {
    const { t, refund, settled } = await stall({}, async (t) => {
      const [{ toolUseId }] = (await t.say('Refund')).pending;
      await t.chat.decide({ toolUseId, decision: 'approve', by: 'sam', roles: ['staff'] }, { timeout: 30_000 });
    });
    expect([settled.state, refund.runs]).toEqual(['on_hold', []]);

    expect(await t.control({ tool: 'refund', mode: 'auto' })).toMatchObject({ state: 'idle' });
    expect(refund.runs).toHaveLength(1);
    expect(await t.client.keys()).toMatchObject([{ key: '1', state: 'done' }]);
  });
});

test('a mistake changes nothing, and names are checked while no worker runs', async () => {
  const databaseUrl = await newStore();
  await (await start({ tools: [refundTool()], canHandOver: true }, [], { worker: { databaseUrl } })).stop();
  const { client } = await storeAlone(databaseUrl);
  const refusals = [
    [{ agent: 'suport', mode: 'off' }, /No worker has an agent named "suport". The workers have: support/],
    [{ tool: 'refnud', mode: 'off' }, /has no tool "refnud" that can be controlled. It has: refund\./],
    [{ mode: 'of' }, /use "off", "review" or "auto"/],
    [{ share: 10 }, /from 0 to 1/],
    [{ share: NaN }, /from 0 to 1/],
    [{ tool: 'refund', share: 0.5 }, /not of a tool/],
    [{ tools: 'refund', mode: 'off' }, /"tools" is not one of/],
    [{ tenant: undefined, mode: 'off' }, /give tenant a value/],
    [{}, /give a mode or a share/],
  ];
  for (const [change, error] of refusals) await expect(client.control({ ...ops, ...change })).rejects.toThrow(error);
  expect(await client.controls()).toEqual({
    current: [],
    history: [],
    agents: [{ name: 'support', tools: ['refund'] }],
  });

  await Promise.all([
    client.control({ ...ops, tool: 'refund', mode: 'off', reason: 'Fraud with 4242 4242 4242 4242' }),
    client.control({ ...ops, tool: 'credit', mode: 'review', undeployed: true }),
  ]);
  const { current, history } = await client.control({ ...ops, tool: 'credit', mode: 'auto' });

  expect(current).toMatchObject([{ tool: 'refund', mode: 'off', by: 'ops', reason: expect.stringMatching(/^Fraud/) }]);
  expect(current[0].reason).not.toContain('4242 4242');
  expect(history.map(({ number }) => number)).toEqual([3, 2, 1]);
  expect((await client.controls({ before: 3, limit: 1 })).history).toEqual([history[1]]);
});

test("over HTTP it takes a role, and a tenant's staff can neither bind another tenant nor lift what binds all", async () => {
  const t = await start({ tools: [orderTool('status')] });
  const api = fastify();
  await api.register(holdlineApi, {
    client: t.client,
    authenticate: ({ headers }) => JSON.parse(headers.authorization),
  });
  const call = (caller, payload) =>
    api.inject({
      method: payload ? 'POST' : 'GET',
      url: '/v1/controls',
      headers: { authorization: JSON.stringify({ id: 'sam', ...caller }) },
      payload: payload && { agent: 'support', ...payload },
    });
  const lead = { roles: ['staff', 'controller'], tenant: 'acme' };
  const { db } = attachedStore(t.client);
  await saveControl(db, { ...ops, mode: 'review', reason: 'Globex complained' }, []);

  for (const roles of [[], ['staff'], ['controller']])
    expect((await call({ roles }, { mode: 'off' })).statusCode).toBe(403);
  expect((await call({})).statusCode).toBe(403);
  expect((await call(lead, { mode: 'off', tenant: 'globex' })).statusCode).toBe(400);
  await call(lead, { mode: 'auto' });
  const changed = await call({ roles: ['backend'], tenant: 'acme' }, { tool: 'status', mode: 'off' });

  expect(changed.json().current).toMatchObject([{ mode: 'review' }, { tenant: 'acme', tool: 'status', by: 'sam' }]);
  expect(changed.body).not.toMatch(/Globex|"ops"/);
  expect((await call({ roles: ['staff'], tenant: 'globex' })).json().history).toMatchObject([{ mode: 'review' }]);
  const [acme, globex] = await Promise.all(['acme', 'globex'].map((name) => controlsFor(db, customer('ada', name))));
  expect([acme.agent, acme.tool('status'), globex.tool('status')]).toEqual(['review', 'off', 'auto']);

  const tenantless = { roles: lead.roles };
  expect((await call(tenantless, { share: 1 })).body).toContain('Globex');
  await t.client.start({ agent: 'support', principal: { id: 'ada', tenant: 'globex' } });
  expect((await call(tenantless, { mode: 'auto' })).statusCode).toBe(403);
  expect((await call(tenantless)).body).not.toContain('Globex');
  const whyReadOnly = async (caller) => (await call(caller)).json().readOnly;
  expect(await whyReadOnly(tenantless)).toContain('You have no tenant');
  expect(await whyReadOnly({ ...lead, roles: ['staff'] })).toContain('needs the role controller');
  expect(await whyReadOnly(lead)).toBeUndefined();
  await api.close();
});

test('only hooks that ask hear of a change, and one that missed it can be sent it again', async () => {
  const [heard, others] = [[], []];
  let isGone = true;
  function audit(notification) {
    if (isGone) throw new GoneError('Gone.');
    heard.push(notification);
  }
  audit.alsoHears = ['control_changed'];
  const notify = [audit, ({ event }) => others.push(event.type), app.cards({ controlsChannel: 'COPS' })];
  const t = await start({ notify }, [reply('Hi.')]);

  await t.control({ mode: 'auto', tenant: 'acme', by: 'sam', reason: '<!channel> All well' });
  const [missed] = await eventually(async () => {
    await t.settled();
    const found = await t.client.undelivered({ tenant: 'acme' });
    return found.length > 0 && found;
  });
  const control = { agent: 'support', tenant: 'acme', mode: 'auto', by: 'sam', reason: '<!channel> All well' };
  expect(missed).toMatchObject({ member: 'audit', event: { type: 'control_changed', control } });
  expect(await t.client.undelivered({ tenant: null })).toEqual([]);
  isGone = false;
  expect(await t.client.resend({ id: missed.id })).toBe(1);
  await t.say('Hi');

  expect(heard).toContainEqual(
    expect.objectContaining({ conversationId: '', principal: { id: '', tenant: 'acme' }, event: missed.event }),
  );
  expect(others).toEqual(['reply']);
  expect(textOf(await app.card('support is on auto for tenant acme, by sam.'))).toContain('All well');
});
