import { startContender } from './processes';
import { historyOf } from './sizes';
import { median, times } from './statistics';

const SHORT_CONVERSATIONS = 10;
const LONG_TURNS = 200;
const AT_ONCE = 50;

/** The contenders take each step one after another, so that all meet the same machine. One that fails drops out. */
async function lineUp(names, stage, recordOf) {
  const all = await Promise.all(names.map(async (name) => ({ ...(await startContender(name, stage)), ...recordOf() })));
  const running = new Set(all);
  async function forEach(step) {
    for (const one of running) {
      await step(one).catch((error) => {
        console.log(`${one.name} was stopped: ${error.message}`);
        running.delete(one);
      });
    }
  }
  return { all, forEach };
}

/** Short conversations, many at once and then one at a time. */
export async function race(names, stage) {
  const { all, forEach } = await lineUp(names, stage, () => ({ short: [], rates: [] }));

  // These come first, so that each process is as warm as one in service when its single turns are timed.
  for (const repeat of times(3)) {
    await forEach(async (one) => {
      const ids = times(AT_ONCE).map((index) => `crowd-${repeat}-${index}`);
      await Promise.all(ids.map((id) => one.start(id).then(() => one.turn(id))));
      const began = performance.now();
      await Promise.all(
        ids.map(async (id) => {
          for (let turn = 0; turn < 3; turn++) await one.turn(id);
        }),
      );
      one.rates.push((AT_ONCE * 3 * 1_000) / (performance.now() - began));
    });
  }

  for (const id of times(SHORT_CONVERSATIONS)) {
    await forEach((one) => one.start(id));
    for (let turn = 1; turn <= 10; turn++) await forEach(async (one) => one.short.push(await one.turn(id)));
  }

  return all.map(({ name, short, rates }) => ({
    name,
    earlyMs: median(short.map(({ ms }) => ms)),
    firstTextMs: median(short.flatMap(({ firstText }) => firstText ?? [])),
    turnsASecond: median(rates),
  }));
}

/** One conversation each, with a point on the curve every ten turns. */
export async function raceLong(names, stage) {
  const { all, forEach } = await lineUp(names, stage, () => ({ curve: [], recent: [], turns: 0 }));
  await forEach(async (one) =>
    Object.assign(one, { bytesBefore: (await one.bytes()) ?? 0, workflowId: await one.start('long') }),
  );
  for (const turn of times(LONG_TURNS)) {
    await forEach(async (one) => {
      one.recent.push((await one.turn('long')).ms);
      Object.assign(one, { turns: turn, transcriptBytes: stage.claude.transcriptBytes });
      if (turn % 10 > 0) return;
      const history = one.workflowId ? await historyOf(stage.server.temporal, one.workflowId) : { bytes: 0, events: 0 };
      const bytes = history.bytes + ((await one.bytes()) ?? 0) - one.bytesBefore;
      one.curve.push({ turn, ms: median(one.recent.splice(0)), bytes, eventsATurn: history.events / turn });
    });
  }
  return all.map((one) => ({ ...one, endedAt: one.turns < LONG_TURNS ? one.turns + 1 : undefined }));
}
