// A user's program, which every release and this checkout run unchanged. It may import only holdline and zod.
import { defineAgent, defineTool, later } from 'holdline';
import { z } from 'zod';
import { expiresAfter, input, notify, pay } from './backend';
import { defineTravel } from './travel';

const payingTool = (name: string, effect: 'idempotent' | 'at-most-once', from: 'staff' | 'customer') =>
  defineTool({
    name,
    description: `Pays a ${name} for an order.`,
    input,
    effect,
    approval: { from, expiresAfter, summary: ({ order, amount }) => `Pay ${amount} for order ${order}` },
    run: pay,
  });

const shop = defineAgent({
  name: 'shop',
  model: 'claude-sonnet-5-6',
  system: 'You help the customers of a shop.',
  budget: { roundsPerTurn: 4 },
  tools: [
    defineTool({
      name: 'lookup',
      description: 'Finds an order.',
      input: z.object({ order: z.string() }),
      effect: 'read',
      run: ({ order }) => ({ order, state: 'shipped' }),
    }),
    payingTool('refund', 'idempotent', 'staff'),
    payingTool('voucher', 'at-most-once', 'staff'),
    payingTool('credit', 'idempotent', 'customer'),
  ],
  notify,
});

// Release 0.1.0 has no `later`.
export default later ? [shop, defineTravel()] : shop;
