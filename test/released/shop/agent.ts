// A user's program, which every release and this checkout run unchanged. It may import only holdline and zod.
import { appendFileSync } from 'node:fs';
import { defineAgent, defineTool } from 'holdline';
import { z } from 'zod';

/** The longest that is allowed, since the stores of old releases hold waiting calls. */
const expiresAfter = '10 years';

/** The orders and customers for which this worker's backend is in trouble, such as `{ "7": "hangs" }`. */
const trouble: Record<string, 'hangs' | 'throws'> = JSON.parse(process.env.SHOP_TROUBLE ?? '{}');

const record = (file: string, entry: object) =>
  appendFileSync(`${process.env.SHOP_FOLDER}/${file}`, `${JSON.stringify(entry)}\n`);

/** The backend honours no key, so that every run of a tool shows as a payment. */
const payingTool = (name: string, effect: 'idempotent' | 'at-most-once', from: 'staff' | 'customer') =>
  defineTool({
    name,
    description: `Pays a ${name} for an order.`,
    input: z.object({ order: z.string(), amount: z.number().max(500) }),
    effect,
    approval: { from, expiresAfter, summary: ({ order, amount }) => `Pay ${amount} for order ${order}` },
    async run({ order, amount }) {
      record('payments', { order, amount, worker: process.pid });
      if (trouble[order] === 'throws') throw new Error('The backend hung up.');
      if (trouble[order] === 'hangs') await new Promise(() => undefined);
      return `Paid ${amount}.`;
    },
  });

export default defineAgent({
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
  notify({ id, principal, event }) {
    if (trouble[principal.id]) throw new Error('The mail server is down.');
    record('notifications', { id, type: event.type });
  },
});
