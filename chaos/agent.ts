import { defineAgent, defineTool } from 'holdline';
import { z } from 'zod';

const pay = (name: string, effect: 'idempotent' | 'at-most-once') =>
  defineTool({
    name,
    description: 'Pays the customer.',
    input: z.object({}),
    effect,
    approval: { from: 'staff' },
    timeout: '5 seconds',
    async run(_input, { principal, idempotencyKey, abortSignal }) {
      const key = effect === 'idempotent' ? idempotencyKey : undefined;
      const body = JSON.stringify({ customer: principal.id, key, worker: process.pid });
      await fetch(process.env.BACKEND_URL, { method: 'POST', body, signal: abortSignal });
    },
  });

export default defineAgent({
  name: 'chaos',
  model: 'claude-sonnet-5-6',
  system: 'You pay.',
  tools: [pay('refund', 'idempotent'), pay('voucher', 'at-most-once')],
});
