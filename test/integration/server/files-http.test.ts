import { request } from 'node:http';
import fastify from 'fastify';
import { holdlineApi } from 'holdline/http';
import { reply } from 'holdline/testing';
import { eventually, lastBlocks, ofType, useTemporal } from '../../support/harness';
import { heic, pdf, png } from '../../support/sample-files';

const { start } = useTemporal();
const CALLERS = { ada: { id: 'ada' }, alan: { id: 'alan' }, sam: { id: 'sam', roles: ['staff'] } };
let app, url;
afterEach(() => app.close());

async function serve(fixtures = [], limits = {}) {
  const t = await start({ attachments: true }, fixtures);
  app = fastify({ forceCloseConnections: true });
  // As a host that takes forms of its own has.
  app.addContentTypeParser('multipart/form-data', (_request, _body, done) => done(null, {}));
  const authenticate = ({ headers }) => CALLERS[headers.authorization ?? headers.cookie];
  await app.register(holdlineApi, { client: t.client, authenticate, limits });
  url = `${await app.listen({ host: '127.0.0.1', port: 0 })}/v1/conversations/${t.chat.id}`;
  return t;
}

async function post(parts, headers = { authorization: 'ada' }) {
  const body = new FormData();
  for (const [field, value] of parts) {
    body.append(field, typeof value === 'string' ? value : new File([value.data], value.name, { type: 'text/html' }));
  }
  const response = await fetch(`${url}/messages`, { method: 'POST', body, headers });
  return { ...(await response.json()), code: response.status };
}

test('a form sends files once for each key, and only their owner and staff can download them, never as a page', async () => {
  const t = await serve([reply('I see it.')]);
  const data = pdf(1, { content: '<script>alert(1)</script>', padding: 200_000 });
  const parts = [
    ['files', { name: 'fatura-ğ; filename=a.html', data }],
    ['text', 'Look\nhere'],
  ];
  const headers = { authorization: 'ada', 'idempotency-key': 'one' };

  for (const _try of [1, 2]) expect(await post(parts, headers)).toEqual({ code: 202, id: 'one' });

  const [{ files }, ...others] = ofType((await t.settled()).events, 'message');
  expect([others, lastBlocks(t.requests[0]).at(-1).text]).toEqual([[], 'Look\nhere']);
  const get = (authorization, from = `${url}/files/${files[0].id}`) => fetch(from, { headers: { authorization } });
  for (const who of ['ada', 'sam']) {
    const response = await get(who);
    expect(data.equals(Buffer.from(await response.arrayBuffer()))).toBe(true);
    expect(Object.fromEntries(response.headers)).toMatchObject({
      'content-type': 'application/pdf',
      'content-disposition': expect.stringMatching(/^attachment; .*UTF-8''fatura-%C4%9F%3B%20filename%3Da\.html\.pdf$/),
      'content-security-policy': "default-src 'none'; sandbox",
      'x-content-type-options': 'nosniff',
      'cache-control': 'no-store',
    });
  }
  const own = await t.client.start({ agent: 'support', principal: { id: 'alan' } });
  const refused = [
    get('alan'),
    get('nobody'),
    get('alan', `${url.replace(t.chat.id, own.id)}/files/${files[0].id}`),
    get('ada', `${url}/files/%00`),
  ];
  expect((await Promise.all(refused)).map(({ status }) => status)).toEqual([404, 401, 404, 404]);
});

test('a bad form is refused with the cause', async () => {
  const t = await serve([], { uploadBytes: 25_000_000 });
  const file = ['files', await png()];
  const large = (size) => ['files', { name: 'big.jpg', data: Buffer.alloc(size) }];
  const refusal = (code, cause) => ({ code, error: expect.stringContaining(cause) });

  expect(await post([['files', { name: 'a.heic', data: heic }]])).toEqual(refusal(400, '"a.heic" is a HEIC photo'));
  expect(await post([large(20_000_001)])).toEqual(refusal(413, '"big.jpg" is larger than 20 MB'));
  expect(await post([large(15e6), large(15e6)])).toEqual(refusal(413, 'at most 25 MB'));
  expect(await post(Array(6).fill(file))).toEqual(refusal(400, 'at most 5 files'));
  expect(await post([['message', 'Look'], file])).toEqual(refusal(400, 'one field "text"'));
  expect(await post([['text', ' ']])).toEqual(refusal(400, 'text must not be blank'));
  expect(await post([file], { authorization: 'sam' })).toEqual(refusal(403, 'Only the customer'));
  expect(await post([file], { cookie: 'ada' })).toEqual(refusal(400, 'Idempotency-Key'));
  for (const type of ['multipart/form-data', 'multipart/form-data; boundary=other']) {
    expect(await post([file], { authorization: 'ada', 'content-type': type })).toEqual(refusal(400, 'malformed'));
  }
  expect(await t.events()).toEqual([]);
});

test('a caller has only so many uploads at a time, and one that breaks off frees its place', async () => {
  await serve([], { openUploads: 1, writesPerMinute: 10_000 });
  const headers = { authorization: 'ada', 'content-type': 'multipart/form-data; boundary=b' };
  const arrived = new Promise((resolve) => app.server.once('request', resolve));
  const stalled = request(`${url}/messages`, { method: 'POST', headers }).on('error', () => undefined);
  stalled.write('--b\r\nContent-Disposition: form-data; name="files"; filename="a.png"\r\n\r\nhalf');
  await arrived;
  const answers = (code) => eventually(async () => (await post([['text', ' ']])).code === code);

  await answers(429);
  stalled.destroy();
  await answers(400);
});
