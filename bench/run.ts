// Run with `npm run bench`. docs/performance.md has the method.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { Client, Connection } from '@temporalio/client';
import { startTestServer } from '../dist/testing';
import { chart } from './chart';
import { startInstantClaude } from './instant-claude';
import { race } from './race';
import { failover, manyWaiting } from './solo';

const { values } = parseArgs({
  options: {
    contenders: { type: 'string', default: 'holdline,plain,textbook,ai-sdk,langgraph' },
    parts: { type: 'string', default: 'race,long,failover,waiting' },
    chart: { type: 'string' },
    address: { type: 'string' },
  },
});
const parts = values.parts.split(',');
const round = (value) => (value ? Number(value.toPrecision(3)) : '');

async function existing(address) {
  return { address, temporal: new Client({ connection: await Connection.connect({ address }) }), stop() {} };
}

/** Each part gets a Temporal server of its own, unless `--address` names one. */
async function onStage(work) {
  const folder = mkdtempSync(join(tmpdir(), 'holdline-bench-'));
  const server = values.address ? await existing(values.address) : await startTestServer({ skipTime: false });
  await work({ folder, server, claude: await startInstantClaude() });
  await server.stop();
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}

async function runRace(stage) {
  const results = await race(values.contenders.split(','), stage, { long: parts.includes('long') });
  const rowOf = ({ earlyMs, firstTextMs, turnsASecond, curve, endedAt, transcriptBytes }) => ({
    'turns 1-10, ms': round(earlyMs),
    'first text, ms': round(firstTextMs),
    'turns a second': round(turnsASecond),
    'last turn': endedAt ?? curve.at(-1)?.turn,
    'there, ms': round(curve.at(-1)?.ms),
    'stored, MB': round(curve.at(-1)?.bytes / 1e6),
    'transcript, MB': round(transcriptBytes / 1e6),
    'events a turn': round(curve.at(-1)?.eventsATurn),
  });
  console.table(Object.fromEntries(results.map((result) => [result.name, rowOf(result)])));
  if (values.chart) writeFileSync(values.chart, chart(results));
}

async function runFailover(stage) {
  for (const during of ['write', 'model call']) {
    const seconds = [await failover(stage, during), await failover(stage, during), await failover(stage, during)];
    console.log(`kill -9 during a ${during}: ${seconds.map(round).join(', ')} s`);
  }
}

async function main() {
  if (parts.includes('race')) await onStage(runRace);
  if (parts.includes('failover')) await onStage(runFailover);
  if (parts.includes('waiting'))
    await onStage(async (stage) => console.log('5,000 waiting:', await manyWaiting(stage, 5_000)));
  process.exit();
}

main();
