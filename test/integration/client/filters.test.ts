import { backtest } from 'holdline/evals';
import { reply, toolUse } from 'holdline/testing';
import { refundTool, useTemporal } from '../../support/harness';

const { start } = useTemporal();

test('a filter that is misspelt or empty never reaches everyone', async () => {
  const t = await start({ tools: [refundTool()] }, [reply(toolUse('refund', { order: '1042' }))]);
  await t.say('Refund order 1042');
  const { client, chat } = t;
  const desk = client.desk({ staffId: 'sam' });

  for (const [mistake, message] of [
    [() => client.conversations({ principal: 'alan' }), /"principal" is not one of .*principalId/],
    [() => client.conversations({ principal: undefined }), /"principal" is not one of/],
    [() => client.approvals({ customer: 'alan' }), /"customer" is not one of .*principalId/],
    [() => client.staffNames({ id: 'sam' }), /"id" is not one of tenant, ids/],
    [async () => client.desk({ staffId: 'sam', tenantId: 'acme' }), /"tenantId" is not one of/],
    [() => desk.cases({ query: 'kettle' }), /"query" is not one of .*q,/],
    [() => desk.cases({ principalId: null }), /principalId/],
    [() => desk.counts({ agents: ['sales'] }), /"agents" is not one of agent/],
    [() => chat.events({ since: 3 }).next(), /"since" is not one of after/],
    [() => client.conversations({ tenant: '' }), /tenant: use 1 to 256/],
    [() => client.erase({ principalId: 'ada', agent: 'sales', by: 'sam' }), /Nothing was erased: "agent"/],
    [() => client.erase({ principalId: 'ada', conversationId: '', by: 'sam' }), /Name either/],
    [() => client.erase({ principalId: undefined, by: 'sam' }), /Name either/],
  ]) {
    await expect(mistake()).rejects.toMatchObject({
      name: 'InvalidInputError',
      message: expect.stringMatching(message),
    });
  }
  for (const key of ['conversationId', 'toolUseId', 'principalId']) {
    expect(await client.approvals({ [key]: '' })).toEqual([]);
  }
  for (const key of ['id', 'agent', 'principalId']) expect(await client.conversations({ [key]: '' })).toEqual([]);
  expect((await desk.cases({ principalId: '' })).items).toEqual([]);
  expect(await client.approvals({ limit: 0 })).toEqual([]);
});

test('a filter without a value is refused, and paging needs none', async () => {
  const { client, chat } = await start({});
  const desk = client.desk({ staffId: 'sam' });
  const undelivered = 'id conversationId agent member tenant';
  const by = 'sam';

  const taken = [];
  for (const [call, filters] of [
    [(filter) => client.conversations(filter), 'tenant id agent principalId handedOff'],
    [(filter) => client.approvals(filter), 'tenant principalId conversationId toolUseId forStaff'],
    [(filter) => client.undelivered(filter), undelivered],
    [(filter) => client.resend({ member: 'crm', ...filter }), undelivered],
    [(filter) => client.dismiss({ all: true, ...filter }), undelivered],
    [async (filter) => client.desk({ staffId: 'sam', ...filter }), 'tenant'],
    [
      (filter) => desk.cases({ figure: 'approvals.edited', ...filter }),
      'view q agent principalId since until figure tool',
    ],
    [(filter) => desk.counts(filter), 'agent'],
    [(filter) => client.staffNames(filter), 'tenant ids'],
    [(filter) => client.report(filter), 'since until agent tenant'],
    [(filter) => client.upgrade(filter), 'agent tenant'],
    [(filter) => client.erase({ principalId: 'nobody', by, ...filter }), 'conversationId tenant'],
    [(filter) => client.erase({ idleFor: '1 day', dryRun: true, by, ...filter }), 'agent tenant'],
    [(filter) => backtest([], { databaseUrl: 'none', ...filter }), 'since until agent tenant'],
  ]) {
    for (const name of filters.split(' ')) {
      // A tenant of null is a value: the conversations that have none.
      for (const value of name === 'tenant' ? [undefined] : [undefined, null]) {
        const error = await call({ [name]: value }).catch((error) => error);
        if (error.name !== 'InvalidInputError' || !error.message.includes(`${name}: `))
          taken.push(`${filters}: ${name} ${value}`);
      }
    }
  }
  expect(taken).toEqual([]);

  const paging = { after: undefined, limit: undefined };
  expect([await client.conversations(paging), await client.approvals(paging)]).toMatchObject([[{ id: chat.id }], []]);
  expect((await desk.cases({ ...paging, before: null, order: undefined })).items).toHaveLength(1);
});

test('an id that is refused comes with its rule', async () => {
  const { client, chat } = await start({});
  const open = (options) => client.start({ agent: 'support', principal: { id: 'ada' }, ...options });

  for (const id of ['order:1042', 'sipariş', '', 1042]) {
    await expect(open({ id })).rejects.toThrow('id: use 1 to 128 letters, digits, "_" or "-", as text in ASCII');
  }
  await expect(open({ agent: 'help desk' })).rejects.toThrow('agent: use 1 to 128 letters');
  await expect(open({ principal: { id: 7 } })).rejects.toThrow('principal.id: use 1 to 256 printable characters');
  await expect(open({ tenant: 'a\nb' })).rejects.toThrow('tenant: use 1 to 256 printable characters');
  for (const id of ['ş', 7]) {
    await expect(chat.send('Hello', { id })).rejects.toThrow('1 to 128 printable ASCII characters');
    expect((await chat.inform({ id, text: 'Shipped' })).problem).toMatch('1 to 128 printable ASCII characters');
  }
});
