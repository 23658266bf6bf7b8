import { trace } from '@opentelemetry/api';
import { defineAgent, defineTool, webhook } from 'holdline';
import { slackCards } from 'holdline/slack';
import { z } from 'zod';

const { SHOP_URL, SLACK_API_URL, WEBHOOK_SECRET } = process.env;

const refundOrder = defineTool({
  name: 'refund_order',
  description: 'Refunds an order in full.',
  input: z.object({ order: z.string() }),
  effect: 'idempotent',
  approval: { from: 'staff', summary: ({ order }) => `Refund order ${order}` },
  run: ({ order }) =>
    trace.getTracer('shop').startActiveSpan('pay back', async (span) => {
      await fetch(`${SHOP_URL}/refunds`, { method: 'POST', body: order });
      span.end();
      return `Order ${order} is refunded.`;
    }),
});

export default defineAgent({
  name: 'support',
  model: 'claude-sonnet-5-6',
  system: 'You help the customers of a shop.',
  tools: [refundOrder],
  notify: [
    slackCards({ channel: 'C1', deskUrl: SHOP_URL, apiUrl: SLACK_API_URL }),
    webhook({ url: `${SHOP_URL}/webhook`, secret: WEBHOOK_SECRET }),
  ],
});
