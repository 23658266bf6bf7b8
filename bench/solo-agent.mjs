// The module that `holdline worker` runs, for the measures that only Holdline takes.
import { z } from 'zod';
import { defineAgent, defineTool } from '../dist/agent/index.js';

const write = (name, approval, run) =>
  defineTool({
    name,
    description: 'Acts.',
    input: z.object({ query: z.string() }),
    effect: 'idempotent',
    approval,
    run,
  });

export default defineAgent({
  name: 'bench',
  model: 'claude-sonnet-5-6',
  system: 'You help the customers of a bookstore.',
  tools: [
    write('refund', { from: 'staff' }, () => {}),
    write('pay', 'none', () => process.env.HANG && new Promise(() => process.send('paying'))),
  ],
});

process.on('message', () =>
  process.send({ workerMB: process.memoryUsage.rss() / 1e6, peakMB: (process.resourceUsage().maxRSS * 1024) / 1e6 }),
);
process.on('disconnect', () => process.exit());
