import assert from 'node:assert/strict';
import { test } from 'node:test';
import { reply, startTest, toolUse } from 'holdline/testing';
import agent, { refunds } from './agent.js';

test('a refund waits for staff, and is then paid once', async (context) => {
  const fixtures = [reply(toolUse('refund_order', { order: '1042' })), reply('Your refund is on its way.')];
  const t = await startTest({ agent, fixtures });
  context.after(t.stop);

  assert.equal((await t.say('Please refund order 1042')).state, 'awaiting_approval');
  assert.equal(refunds.size, 0);

  assert.equal((await t.decide('approve', { roles: ['staff'] })).reply, 'Your refund is on its way.');
  assert.equal(refunds.size, 1);
});
