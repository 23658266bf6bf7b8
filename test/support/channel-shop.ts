import { randomUUID } from 'node:crypto';
import { createServer as createHttpServer } from 'node:http';
import { once } from 'node:events';
import { connect } from 'holdline/client';
import { reply, startFakeClaude, toolUse } from 'holdline/testing';
import { startWorker } from 'holdline/worker';
import { pino } from 'pino';
import { serveWebhooks } from '../../channels/core/serve-webhooks';
import { createServer } from '../../server/server';
import { Cleanups } from '../../worker/cleanups';
import { freePort } from '../../worker/ports';
import { newStore } from './databases';
import { agentWith, eventually, orderTool, refundTool, textsIn, useTemporal } from './harness';

const CALLERS = { ada: { id: 'ada' }, sam: { id: 'sam', roles: ['staff'] } };

/** "use look" calls that tool. Anything else is echoed. */
function respond(request) {
  const last = request.messages.findLast(({ role }) => role === 'user').content;
  const said = last.findLast(({ type, text }) => type === 'text' && !text.startsWith('<staff>'))?.text;
  if (said === undefined) return reply('That is all.');
  const [, tool] = /^use (\w+)/.exec(said) ?? [];
  if (tool === 'person')
    return reply(toolUse('hand_over_to_staff', { reason: 'They ask for [a person](https://a.example).' }));
  return tool ? reply('One moment.', toolUse(tool, { order: randomUUID() })) : reply(`You said: ${said.slice(0, 60)}`);
}

/** A worker, a client and a server that a file's tests share. `channelsOf` is given the server's address. */
export function useChannelShop(channelsOf) {
  // The time-skipping server can hang when a takeover cancels a request to Claude that has only just been scheduled.
  const temporal = useTemporal({ skipTime: false });
  const cleanups = new Cleanups();
  const shop = {
    temporal,
    cleanups,
    errors: [],
    price: 20,
    /** All that Claude was sent of users in the last request that has these words. */
    readWith: (words) =>
      shop.claude.requests
        .map(({ body }) => textsIn(body, 'user').join('\n'))
        .findLast((texts) => texts.includes(words)),
    handoffOf: (id) => eventually(async () => (await shop.client.conversation(id).status()).handoff),
  };
  afterAll(() => cleanups.run());
  beforeAll(async () => {
    const port = await freePort();
    shop.url = `http://127.0.0.1:${port}`;
    shop.claude = await startFakeClaude({ respond });
    cleanups.add(shop.claude.close);
    const approval = { from: 'customer', summary: () => 'Rebook <b>it</b>', terms: () => ({ usd: shop.price }) };
    shop.rebook = refundTool({ name: 'rebook', approval });
    shop.agent = agentWith({
      client: shop.claude.client,
      tools: [orderTool('look'), refundTool({ approval: { from: 'staff', summary: () => 'Secret sum' } }), shop.rebook],
      whileWaiting: 'queue',
      canHandOver: true,
      attachments: true,
      channels: await channelsOf(shop.url, cleanups),
    });
    const { address } = temporal.server;
    const settings = { temporal: { address }, databaseUrl: await newStore(), taskQueue: randomUUID() };
    shop.client = await connect(settings);
    cleanups.add(() => shop.client.close());
    cleanups.add((await startWorker({ ...settings, agents: shop.agent })).stop);
    const server = await createServer({
      client: shop.client,
      logger: pino({ level: 'silent' }),
      authenticate: ({ headers }) => CALLERS[headers.authorization?.slice('Bearer '.length)],
      webhooks: serveWebhooks(shop.client, [shop.agent], (error) => shop.errors.push(error)),
    });
    await server.listen({ host: '127.0.0.1', port });
    cleanups.add(() => server.close());
  });
  return shop;
}

/** Serves `handle` on loopback, and gives the address. */
export async function serveOnLoopback(cleanups, handle) {
  const server = createHttpServer(handle);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cleanups.add(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}
