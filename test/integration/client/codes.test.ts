import { visitorPrincipal } from 'holdline';
import { reply, toolUse } from 'holdline/testing';
import { takeCodes } from '../../../client/visitors/typed-codes';
import { attachedStore } from '../../../store/attached-store';
import { createConversation, readConversation } from '../../../store/conversations/conversations';
import { addCode, assignCode, listCodes, updateCode } from '../../../store/visitors/codes';
import { mailUnsentCodes } from '../../../worker/unsent-codes';
import {
  agentWith,
  eventually,
  latch,
  logs,
  ofType,
  resultsIn,
  textsIn,
  useTemporal,
  workflowOf,
} from '../../support/harness';

const { start } = useTemporal();
const principal = visitorPrincipal('session-1');
const ask = (address) => reply(toolUse('send_sign_in_code', { address }));

test('a code identifies a visitor, is kept nowhere, and says nothing of whose an address is', async () => {
  const [mails, lookup] = [[], latch()];
  const visitors = {
    customer: async ({ address }) => (await lookup.opened, address === 'ada@shop.example' ? { id: 'ada' } : undefined),
    sendMail: (mail) => mails.push(mail),
  };
  const fixtures = [ask('nobody@shop.example'), ask('Ada@shop.example'), reply('Sent.'), reply('Wrong.'), reply('Hi.')];
  const t = await start({ visitors }, fixtures, { principal });

  // Claude has both answers while no lookup has ended.
  await t.say('Send me a code');
  expect(resultsIn(t.requests[2])[0].content).toEqual(resultsIn(t.requests[1])[0].content);
  lookup.open();
  const { to, text } = await eventually(() => mails[0]);
  const [code] = /\d{6}/.exec(text);
  const spaced = `${code.slice(0, 3)} ${code.slice(3)}`;

  expect((await t.say(`Is it ${code === '000000' ? '111111' : '000000'}?`)).principalId).toBe(principal.id);
  const { principalId, events } = await t.say(`It says ${spaced}, and my order is 1042`);

  expect([to, mails.length, principalId]).toEqual(['ada@shop.example', 1, 'ada']);
  expect(ofType(events, 'identified')).toMatchObject([{ byCode: true }]);
  expect(textsIn(t.requests[4], 'user')).toContain('It says ••••••, and my order is 1042');
  expect(t.requests[4].tools).toBeUndefined();
  const history = JSON.stringify(await workflowOf(t).fetchHistory(), (key, value) =>
    key === 'data' && typeof value === 'string' ? Buffer.from(value, 'base64').toString() : value,
  );
  expect(history).toContain('my order is 1042');
  const kept = JSON.stringify([t.requests, await t.chat.export(), history]);
  expect(kept).not.toMatch(new RegExp(`(?<![\\w.])(${code}|${spaced})(?!\\w)`));
});

test('guesses and sendings are limited, also when they come at once, and codes expire', async () => {
  const { client } = await start({});
  const store = attachedStore(client);
  let count = 0;
  async function visitor({ address = `${count}@shop.example`, customer = `customer-${count}` } = {}) {
    const id = `visit-${count++}`;
    await createConversation(store.db, id, 'support', visitorPrincipal(id));
    const add = (call) => store.write(id, (locked) => addCode(locked, call, address, '123456'));
    const isSent = (await add('call')) && (await store.write(id, (one) => assignCode(one, 'call', { id: customer })));
    const row = await readConversation(store.scope(id));
    return { id, add, isSent, type: (text, messageId = text) => takeCodes(store, row, messageId, text) };
  }
  const isLetIn = async (taking) => (await taking).identification !== undefined;
  const sentOf = async (given) => (await Promise.all(given.map(visitor))).filter(({ isSent }) => isSent).length;

  const typist = await visitor();
  for (const text of ['1 2 3 4 5 6', 'code:123-456.', '١٢٣٤٥٦', 'order 1042 123456', 'x123456y'])
    expect(await typist.type(text)).toMatchObject({
      text: expect.stringMatching(/^\D*(1042 )?•{6}\D*$/),
      identification: {},
    });
  expect(await typist.type('parcel 91234567')).toEqual({ text: 'parcel 91234567' });
  for (let retry = 0; retry < 6; retry++) await typist.type('999999', 'one message');
  expect(await isLetIn(typist.type('123456', 'one message'))).toBe(false);
  expect(await isLetIn(typist.type('123456'))).toBe(true);

  await createConversation(store.db, 'another', 'support', visitorPrincipal(typist.id));
  const another = await readConversation(store.scope('another'));
  expect(await takeCodes(store, another, 'reply', '123456')).toMatchObject({ text: '••••••', identification: {} });

  const racer = await visitor();
  await Promise.all([1, 2, 3, 4, 5].map((digit) => racer.type(`00000${digit}`)));
  expect(await racer.type('123456 or order 777777')).toEqual({ text: '•••••• or order 777777' });
  expect(await isLetIn((await visitor()).type('000001 000002 000003 000004 000005 123456'))).toBe(false);

  const late = await visitor();
  await updateCode(store.scope(late.id), 'call', { created_at: new Date(Date.now() - 601_000).toISOString() });
  expect(await isLetIn(late.type('123456'))).toBe(false);
  expect((await Promise.all(['b', 'c', 'd'].map(late.add))).filter(Boolean)).toHaveLength(2);

  expect(await sentOf(Array(8).fill({ address: 'one@shop.example' }))).toBe(5);
  expect(await sentOf(Array(8).fill({ customer: 'has-many-addresses' }))).toBe(5);

  const erased = await visitor({ customer: 'gone' });
  await client.erase({ principalId: 'gone', by: 'dpo' });
  expect(await isLetIn(erased.type('123456'))).toBe(false);
});

test('a failed mail is tried again with a new code by one worker, which hands on if it fails, and no code is logged', async () => {
  const codes = [];
  function sendMail(_mail, { code }) {
    if (codes.push(code) <= 2) throw new Error(`451 Not taken: ${code}`);
  }
  const visitors = { customer: ({ address }) => address === 'ada@shop.example' && { id: 'ada' }, sendMail };
  const t = await start({ visitors }, [ask('Ada@shop.example'), reply('Sent.'), reply('Hi.')], { principal });
  const store = attachedStore(t.client);
  const handOn = vi.fn();
  const pass = () => mailUnsentCodes({ store, agents: new Map([['support', agentWith({ visitors })]]) }, handOn);
  const codeRow = async () => (await listCodes(store.db, { conversation_id: t.chat.id }))[0];
  await t.say('Send me a code');
  await eventually(() => logs.some(({ meta }) => String(meta?.error).endsWith('451 Not taken: …')));

  await pass();
  expect(codes).toHaveLength(1);
  async function tryAgain() {
    await updateCode(store.scope(t.chat.id), (await codeRow()).tool_use_id, { mail_due_at: new Date(0).toISOString() });
    await Promise.all([pass(), pass()]);
  }
  await tryAgain();
  await eventually(() => handOn.mock.calls.length > 0);
  await tryAgain();

  await eventually(async () => (await codeRow()).mail_due_at === null);
  expect([codes.length, handOn.mock.calls.length]).toEqual([3, 1]);
  expect((await t.say(codes[2])).principalId).toBe('ada');
});

test('half the settings for a code are refused', () => {
  expect(() => agentWith({ visitors: { sendMail() {} } })).toThrow('a code needs both customer and sendMail');
});
