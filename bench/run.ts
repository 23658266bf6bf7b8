// Run with `npm run bench`. docs/performance.md has the method.
import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { duringBroadcast } from './broadcast';
import { peak } from './caps';
import { chart } from './chart';
import { besideIdleReaders, measureCosts } from './costs';
import { columnOf, countFleet, listStatements } from './fleet';
import { underLoad } from './load';
import { COUNTING } from './postgres-counts';
import { installPeers } from './processes';
import { race, raceLong } from './race';
import { deploy, failover, manyWaiting, wakeTogether } from './solo';
import { onStage } from './stage';
import { round } from './statistics';

const FULL = {
  contenders: 'holdline,plain,textbook,ai-sdk,langgraph',
  parts: 'race,long,load,costs,readers,failover,deploy,replay,waiting,broadcast,fleet',
  streams: '300,500',
  stores: 'postgres,sqlite',
};
const QUICK = {
  contenders: 'holdline,textbook',
  // The last two mostly wait for a reply, and time nothing else.
  parts: 'race,load,failover,costs+deploy',
  streams: '500',
  stores: 'postgres',
};

const { values: given } = parseArgs({
  options: {
    quick: { type: 'boolean' },
    contenders: { type: 'string' },
    parts: { type: 'string' },
    streams: { type: 'string' },
    stores: { type: 'string' },
    workers: { type: 'string', default: '1,2,4' },
    chart: { type: 'string' },
    address: { type: 'string' },
    temporal: { type: 'string' },
    statements: { type: 'boolean' },
    'no-hook': { type: 'boolean' },
    'max-memory-mb': { type: 'string', default: '3000' },
    'max-disk-mb': { type: 'string', default: '5000' },
    'max-minutes': { type: 'string', default: '15' },
  },
});
const values = { ...(given.quick ? QUICK : FULL), ...given };
const contenders = values.contenders.split(',');
const setting = {
  address: values.address,
  programs: values.temporal,
  caps: { memoryMB: +values['max-memory-mb'], diskMB: +values['max-disk-mb'], minutes: +values['max-minutes'] },
};
const printBy = (results, rowOf) => console.table(Object.fromEntries(results.map((one) => [one.name, rowOf(one)])));

const PARTS = {
  race: () =>
    onStage('The race', setting, async (stage) => {
      const results = await race(contenders, stage);
      const textbook = results.find(({ name }) => name === 'textbook');
      printBy(results, ({ earlyMs, firstTextMs, turnsASecond }) => ({
        'turns 1-10, ms': round(earlyMs),
        'time, × textbook': round(earlyMs / textbook?.earlyMs),
        'first text, ms': round(firstTextMs),
        'turns a second': round(turnsASecond),
        'rate, × textbook': round(turnsASecond / textbook?.turnsASecond),
      }));
    }),

  long: () =>
    onStage('The long race', setting, async (stage) => {
      const results = await raceLong(contenders, stage);
      printBy(results, ({ curve, turns, transcriptBytes }) => ({
        turns,
        'at the end, ms': round(curve.at(-1)?.ms),
        'stored, MB': round(curve.at(-1)?.bytes / 1e6),
        'transcript, MB': round(transcriptBytes / 1e6),
        'events a turn': round(curve.at(-1)?.eventsATurn),
      }));
      if (values.chart) writeFileSync(values.chart, chart(results));
    }),

  async load() {
    const rows = {};
    for (const streams of values.streams.split(',').map(Number)) {
      for (const store of values.stores.split(',')) {
        const withPostgres = store === 'postgres';
        const names = withPostgres && !values.quick ? ['holdline', 'textbook', 'langgraph'] : ['holdline'];
        for (const name of names.filter((one) => contenders.includes(one))) {
          const label = `${name}, ${store}, ${streams}`;
          rows[label] = await onStage(label, { ...setting, withPostgres }, (stage) => underLoad(name, stage, streams));
        }
      }
    }
    console.table(rows);
  },

  costs: () => onStage('Costs', setting, async (stage) => console.log(await measureCosts(stage))),

  readers: () =>
    onStage('Idle readers', setting, async (stage) => console.log('A turn, ms:', await besideIdleReaders(stage))),

  failover: () =>
    onStage('Failover', setting, async (stage) => {
      for (const during of values.quick ? ['model call'] : ['write', 'model call']) {
        const seconds = [];
        while (seconds.length < (values.quick ? 1 : 3)) seconds.push(await failover(stage, during));
        console.log(`kill -9 during a ${during}: ${seconds.map(round).join(', ')} s`);
      }
    }),

  deploy: () =>
    onStage('A deploy', setting, async (stage) => {
      const { seconds, isStartedAgain } = await deploy(stage);
      console.log(
        `SIGTERM in a reply of 20 s: ${isStartedAgain ? 'started again' : 'finished'}, and ended after ${round(seconds)} s`,
      );
    }),

  replay: () =>
    onStage('Replay', setting, async (stage) => console.log('60 long ones wake:', await wakeTogether(stage, 60, 20))),

  waiting: () =>
    onStage('Waiting', setting, async (stage) => console.log('5,000 waiting:', await manyWaiting(stage, 5_000))),

  async broadcast() {
    const rows = {};
    for (const store of values.stores.split(',')) {
      const withPostgres = store === 'postgres';
      rows[store] = await onStage(store, { ...setting, withPostgres }, (stage) => duringBroadcast(stage, 3_000));
    }
    console.table(rows);
  },

  async fleet() {
    const rows = {};
    const counting = { ...setting, withPostgres: true, files: { 'postgresql.auto.conf': COUNTING } };
    for (const size of values.workers.split(',').map(Number)) {
      const label = size === 1 ? '1 worker' : `${size} workers`;
      const counts = await onStage(label, counting, (stage) =>
        countFleet(stage, size, { hasHook: !values['no-hook'] }),
      );
      if (!counts) continue;
      const add = (what, count) => (rows[what] = { ...rows[what], [label]: count });
      for (const [what, count] of Object.entries(columnOf(counts.holdline))) add(what, count);
      add('idle: requests to Temporal a minute', counts.requestsAMinute);
      for (const [what, count] of Object.entries(counts.temporal ? columnOf(counts.temporal) : {}))
        add(`Temporal, ${what}`, count);
      if (values.statements) console.log(`${label}\n${listStatements(counts.holdline)}`);
    }
    console.table(rows);
  },
};

async function main() {
  const parts = values.parts.split(',');
  const names = parts.flatMap((part) => part.split('+'));
  const unknown = names.find((name) => !(name in PARTS));
  if (unknown) throw new Error(`There is no part "${unknown}". Choose from ${Object.keys(PARTS).join(', ')}.`);
  if (names.some((name) => ['race', 'long', 'load'].includes(name))) installPeers(contenders);
  for (const part of parts) {
    const began = performance.now();
    await Promise.all(part.split('+').map((name) => PARTS[name]()));
    console.log(`(${part}: ${round((performance.now() - began) / 1_000)} s)`);
  }
  console.log(`This took ${round(process.uptime())} s, and ${round(peak.mb)} MB at the peak, with the servers.`);
  console.log(`If shared pages count for each process, that is ${round(peak.summedMB)} MB.`);
  process.exit();
}

main();
