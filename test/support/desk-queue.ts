import { connect } from 'holdline/client';
import { reply, startFakeClaude, toolUse } from 'holdline/testing';
import { startWorker } from 'holdline/worker';
import { agentWith, eventually } from './harness';
import { jwt, SECRET } from './tokens';

export const SAM = jwt({ sub: 'sam', name: 'Sam Sample', roles: ['staff'] });
const MIA = jwt({ sub: 'mia', name: 'Mia Sample', roles: ['staff', 'manager'] });

/** Claude makes the call that a customer's first message spells out, as in `refund {"order":"1"}`. */
function respond({ messages }) {
  const text = messages.at(-1).content.findLast?.((block) => block.text)?.text ?? '';
  const [, tool, input] = /^(\w+) (\{.*\})$/.exec(text) ?? [];
  return tool ? reply(toolUse(tool, JSON.parse(input))) : reply('Noted.');
}

const stops = [];

export async function stopQueue() {
  for (const stop of stops.splice(0).reverse()) await stop();
}

/** A worker and the console, with ways to fill and empty their queue. */
export async function startQueue(temporal, shell, agent) {
  const settings = await shell.pointAt(temporal.server);
  shell.env.HOLDLINE_JWT_SECRET = SECRET;
  const [claude, client] = await Promise.all([startFakeClaude({ respond }), connect(settings)]);
  stops.push(claude.close, () => client.close());

  /** Starts a worker, and gives a way to stop it. */
  async function work() {
    const worker = await startWorker({ ...settings, agents: [agentWith({ ...agent, client: claude.client })] });
    stops.push(worker.stop);
    return () => stops.pop()();
  }
  const serve = (port) => shell.start(['serve', '--port', port], /Serving at \S+\n/);
  const [server, stopWorker] = await Promise.all([serve('0'), work()]);
  const [, url] = /Serving at (\S+)/.exec(server.output);

  /** A case whose id is its customer's. */
  async function add(id, tool, input) {
    const chat = await client.start({ agent: 'support', principal: { id }, id });
    await chat.send(`${tool} ${JSON.stringify(input)}`);
    await eventually(() => chat.status().then(({ pending, handoff }) => pending[0] ?? handoff));
  }

  async function decide(id, decision = 'reject', by = 'mia') {
    const chat = client.conversation(id);
    const [{ toolUseId, version }] = (await chat.status()).pending;
    await chat.decide({ toolUseId, decision, by, version, operator: true });
  }

  const claimAsMia = (id) =>
    fetch(`${url}/v1/cases/${id}/claim`, {
      method: 'POST',
      headers: { authorization: `Bearer ${MIA}`, 'content-type': 'application/json' },
      body: '{}',
    });
  return { client, url, add, decide, claimAsMia, stopWorker, work, server, serveAgain: () => serve(new URL(url).port) };
}
