import { defineAgent, defineTool } from 'holdline';
import { z } from 'zod';
import { defineConcierge } from './concierge';
import { pay } from './pay';

const payment = (name: string, effect: 'idempotent' | 'at-most-once') =>
  defineTool({
    name,
    description: 'Pays the customer.',
    input: z.object({}),
    effect,
    approval: { from: 'staff' },
    timeout: '5 seconds',
    run: (_input, context) => pay(context, effect === 'idempotent' ? context.idempotencyKey : undefined),
  });

const payer = defineAgent({
  name: 'chaos',
  model: 'claude-sonnet-5-6',
  system: 'You pay.',
  tools: [payment('refund', 'idempotent'), payment('voucher', 'at-most-once')],
});

// The newest release loads this file too.
export default [payer, defineConcierge()];
