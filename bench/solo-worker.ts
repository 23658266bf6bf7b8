// A worker with default settings, for the measures that only Holdline takes.
import { startWorker } from '../dist/worker';
import { benchAgent, benchTool } from './agent';

const { shouldHang, ...settings } = JSON.parse(process.argv[2]);
const refund = benchTool({ name: 'refund', effect: 'idempotent', approval: { from: 'staff' }, run() {} });
const pay = benchTool({
  name: 'pay',
  effect: 'idempotent',
  approval: 'none',
  run: () => shouldHang && new Promise(() => process.send('paying')),
});

startWorker({ ...settings, agents: benchAgent({ tools: [refund, pay] }) }).then(() => process.send('ready'));
process.on('message', () => process.send(process.memoryUsage.rss()));
process.on('disconnect', () => process.exit());
