// One conversation for 2,000 turns, with compaction. Run with `npm run bench:length`.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { startTest, startTestServer } from '../dist/testing';
import { benchAgent } from './agent';
import { historyOf, sqliteBytes } from './sizes';
import { median } from './statistics';
import { QUESTION, respond } from './turn';

const TURNS = Number(process.argv[2] ?? 2_000);
const WINDOW = TURNS / 10;

async function main() {
  const folder = mkdtempSync(join(tmpdir(), 'holdline-bench-'));
  const server = await startTestServer({ skipTime: false });
  const path = join(folder, 'store.db');
  const agent = benchAgent({ compactAtTokens: 50_000 });
  const t = await startTest({ agent, respond, record: false, server, worker: { databaseUrl: `sqlite:${path}` } });
  const timed = async (chat: typeof t.chat) => {
    const began = performance.now();
    await chat.send(QUESTION);
    await chat.settled();
    return performance.now() - began;
  };

  // Early turns are timed in fresh conversations beside the long one, so that both meet the same warm machine.
  const tenthTurns = async () => {
    const times = [];
    for (let count = 0; count < 5; count++) {
      const chat = await t.client.start({ agent: agent.name, principal: { id: 'short' } });
      for (let turn = 1; turn <= 12; turn++) times.push({ turn, ms: await timed(chat) });
    }
    return median(times.filter(({ turn }) => turn >= 8).map(({ ms }) => ms));
  };

  const rows = [];
  let times: number[] = [];
  let before = { history: 0, store: 0 };
  for (let turn = 1; turn <= TURNS; turn++) {
    times.push(await timed(t.chat));
    if (turn % WINDOW > 0) continue;
    const now = {
      history: (await historyOf(server.temporal, t.chat.workflowId)).bytes,
      store: sqliteBytes(path),
    };
    globalThis.gc?.();
    const { heapUsed, rss } = process.memoryUsage();
    rows.push({
      turn,
      'p50 ms': Math.round(median(times)),
      'history bytes a turn': Math.round((now.history - before.history) / WINDOW),
      'store bytes a turn': Math.round((now.store - before.store) / WINDOW),
      'heap MB': Math.round(heapUsed / 1e6),
      'RSS MB': Math.round(rss / 1e6),
    });
    [before, times] = [now, []];
  }
  const last = await timed(t.chat);
  console.table(rows);
  console.log(
    `One more turn: ${last.toFixed(0)} ms. Turns 8 to 12 of new conversations, p50: ${(await tenthTurns()).toFixed(0)} ms.`,
  );

  await t.stop();
  await server.stop();
  rmSync(folder, { recursive: true });
}

void main();
