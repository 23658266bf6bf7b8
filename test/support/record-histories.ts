// Run with `npm run record-histories`. It adds to test/histories what is not there yet, and never overwrites.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { historyToJSON } from '@temporalio/common/lib/proto-utils';
import { defineAgent, defineTool } from 'holdline';
import { apiError, reply, startTest, startTestServer, toolUse } from 'holdline/testing';
import { z } from 'zod';

const tool = (name, rules) => defineTool({ name, description: name, input: z.object({}), run: () => 'done', ...rules });
const agent = defineAgent({
  name: 'support',
  model: 'claude-sonnet-5-6',
  system: 'You help customers.',
  notify() {},
  tools: [
    tool('status', { effect: 'read' }),
    tool('refund', { effect: 'idempotent', approval: { from: 'staff', remindAfter: '1 day' } }),
    tool('email', {
      effect: 'at-most-once',
      approval: 'none',
      run: () => Promise.reject(new Error('Lost on purpose')),
    }),
  ],
});

const scenarios = {
  'reads-and-errors': async (t) => {
    t.claude.fixtures.push(
      reply(toolUse('status'), toolUse('get_wishlist')),
      apiError(529),
      reply('Shipped.'),
      apiError(401),
    );
    await t.say('Where is it?');
    await t.say('Thanks');
  },
  'approved-then-expired-then-waiting': async (t) => {
    t.claude.fixtures.push(
      ...['Refunded.', 'Expired.'].flatMap((text) => [reply(toolUse('refund')), reply(text)]),
      reply(toolUse('refund')),
    );
    await t.say('Refund');
    await t.decide('approve', { input: {} });
    await t.say('Again');
    await t.skip('3 days');
    await t.say('Once more');
  },
  'talk-takeover-and-cancel': async (t) => {
    t.claude.fixtures.push(reply(toolUse('refund')), reply(toolUse('wait')), reply('Back.'));
    await t.say('Refund');
    await t.say('Any news?');
    await t.skip('1 day');
    await t.chat.reply({ by: 'staff', text: 'Looking.' });
    await t.say('Thanks');
    await t.chat.handBack({ by: 'staff' });
    await t.settled();
    const workflow = t.server.temporal.workflow.getHandle(t.chat.workflowId);
    await workflow.cancel();
    await t.until(({ type }) => type === 'closed');
  },
  'unknown-outcome-then-dormant': async (t) => {
    t.claude.fixtures.push(reply(toolUse('email', {}, 'toolu_1')), reply('Sent.'));
    await t.say('Email me');
    await t.chat.resolve({ toolUseId: 'toolu_1', happened: true, by: 'staff' });
    await t.settled();
    await t.skip('2 days');
  },
};

async function record() {
  const folder = join(__dirname, '../histories');
  mkdirSync(folder, { recursive: true });
  for (const [name, play] of Object.entries(scenarios)) {
    const path = join(folder, `${name}.json`);
    if (existsSync(path)) continue;
    // Only the development server has search attributes, and only the other can skip days.
    const server = await startTestServer({ skipTime: name !== 'reads-and-errors' });
    const t = await startTest({ agent, server });
    await play(t);
    const history = await server.temporal.workflow.getHandle(t.chat.workflowId).fetchHistory();
    // An identity holds the name of the machine.
    const json = JSON.parse(historyToJSON(history), (key, value) =>
      ['identity', 'stackTrace', 'stickyTaskQueue'].includes(key)
        ? undefined
        : value?.kind?.endsWith?.('STICKY')
          ? { name: 'sticky' }
          : value,
    );
    writeFileSync(path, `${JSON.stringify(json)}\n`);
    await t.stop();
    await server.stop();
  }
}

record();
