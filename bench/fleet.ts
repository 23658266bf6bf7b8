import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { createClient } from '../dist/client/fetch';
import { freePort } from '../dist/worker/ports';
import { jwt, SECRET } from '../test/support/tokens';
import { connectCounter } from './postgres-counts';
import { setUp } from './solo';
import { round, sum, times } from './statistics';
import { ANSWER, QUESTION } from './turn';

const CONVERSATIONS = 40;
const TURNS_EACH = 5;
const TURNS = CONVERSATIONS * TURNS_EACH;
const SETTLE_MS = 5_000;
const IDLE_MS = 30_000;

const IS_BEHIND = `
  select from holdline_cases where indexed_offset < active_offset
  union all select from holdline_tallies where changes_tallied < changes`;

/**
 * What `size` workers and two servers ask of PostgreSQL, while they are idle and then for each turn. Gives the counts
 * for Holdline's store, and for Temporal's if that is on PostgreSQL.
 */
export async function countFleet(stage, size, { hasHook }) {
  const { client, startWorker, startCommand } = await setUp(stage);
  await client.close();
  const counters = await Promise.all(
    [stage.postgresUrl, stage.temporalPostgresUrl].filter(Boolean).map(connectCounter),
  );
  const env = { COUNT_REQUESTS: 'yes', ...(hasHook && { NOTIFY: 'answers' }) };
  const workers = await Promise.all(times(size).map(() => startWorker(env)));
  const servers = [];
  while (servers.length < 2) {
    const port = await freePort();
    const child = await startCommand(['serve', '--port', `${port}`], { HOLDLINE_JWT_SECRET: SECRET });
    servers.push({ child, url: `http://127.0.0.1:${port}` });
  }
  const onEach = (method) => Promise.all(counters.map((counter) => counter[method]()));
  const requests = async () => sum(await Promise.all(workers.map(requestsOf)));

  await setTimeout(SETTLE_MS);
  const [start, requestsAtStart] = [await onEach('look'), await requests()];
  await setTimeout(IDLE_MS);
  const idleRequests = (await requests()) - requestsAtStart;
  const [before, tablesBefore] = [await onEach('look'), await onEach('tables')];
  await Promise.all(times(CONVERSATIONS).map((number) => converse(servers, number)));
  while ((await counters[0].ask(IS_BEHIND)).length > 0) await setTimeout(200);
  const after = await onEach('look');

  for (const child of [...workers, ...servers.map(({ child }) => child)]) child.kill('SIGKILL');
  await onEach('endOthers');
  const [holdline, temporal] = (await onEach('tables')).map((tables, index) => ({
    ...summarise(start[index], before[index], after[index]),
    rows: rowsWritten(tablesBefore[index], tables),
  }));
  return { holdline, temporal, requestsAMinute: (60_000 * idleRequests) / IDLE_MS };
}

/** Each count's rate while idle, and what a turn adds to that. */
function summarise(start, before, after) {
  function ratesOf(group) {
    const entries = Object.entries(after[group]).map(([key, last]) => {
      const [first, middle] = [start[group][key] ?? 0, before[group][key] ?? 0];
      const idle = (middle - first) / (before.seconds - start.seconds);
      return [key, { idle, aTurn: (last - middle - idle * (after.seconds - before.seconds)) / TURNS }];
    });
    return Object.fromEntries(entries);
  }
  return { totals: ratesOf('totals'), byStatement: ratesOf('byStatement') };
}

function rowsWritten(before, after) {
  const tables = after.map((table, index) => ({
    ...table,
    written: table.written - before[index].written,
    updated: table.updated - before[index].updated,
  }));
  // A row that all turns write would be in a table that has had fewer rows than there are conversations.
  const shared = tables.filter(({ inserted, updated }) => inserted < CONVERSATIONS && updated >= TURNS);
  return { aTurn: sum(tables.map(({ written }) => written)) / TURNS, shared: shared.map(({ name }) => name) };
}

/** One store's counts, as a column of a table. */
export function columnOf({ totals, rows }) {
  const aTurn = (key, unit = 1) => round(totals[key].aTurn / unit) || 0;
  return {
    'idle: statements a second': round(totals.statements.idle),
    'idle: commits a second': round(totals.commits.idle),
    'idle: log, kB a second': round(totals.walBytes.idle / 1_000),
    'a turn: statements': aTurn('statements'),
    'a turn: commits': aTurn('commits'),
    'a turn: notifications': aTurn('notifications'),
    'a turn: rows written': round(rows.aTurn),
    'a turn: waits for the NOTIFY lock': aTurn('notifyWaits'),
    'a turn: waits for other locks': aTurn('otherWaits'),
    'a turn: waited, ms': aTurn('waitedMs'),
    'a turn: log, kB': aTurn('walBytes', 1_000),
    'a turn: stored, kB': aTurn('bytes', 1_000),
    'rows that all turns write': rows.shared.join() || 'none',
  };
}

/** One store's statements, by how many there are in a turn, and then in an idle second. */
export function listStatements({ byStatement }) {
  const listBy = (key, heading) => [
    heading,
    ...Object.entries(byStatement)
      .filter(([, counts]) => counts[key] >= 0.05)
      .sort(([, one], [, other]) => other[key] - one[key])
      .map(
        ([query, counts]) =>
          `${counts[key].toFixed(2).padStart(6)}  ${query.replace(/"/g, '').replace(/\s+/g, ' ').slice(0, 200)}`,
      ),
  ];
  return [...listBy('aTurn', 'In a turn:'), ...listBy('idle', 'In an idle second:')].join('\n');
}

async function requestsOf(worker) {
  worker.send('requests');
  return (await once(worker, 'message'))[0];
}

/** Sends to one server, and reads from the other. */
async function converse(servers, number) {
  const token = jwt({ sub: `customer-${number}` });
  const [writer, reader] = [number, number + 1].map((index) => createClient({ url: servers[index % 2].url, token }));
  const chat = await writer.start({ agent: 'bench' });
  let [turns, answer] = [0, ''];
  await chat.send(QUESTION);
  for await (const event of reader.conversation(chat.id).events()) {
    if (event.type === 'reply') answer = event.text;
    if (event.type !== 'turn_ended') continue;
    if (answer !== ANSWER) throw new Error(`A turn ended with: ${answer}`);
    if (++turns === TURNS_EACH) return;
    answer = '';
    await chat.send(QUESTION);
  }
}
