import { startContender } from './processes';
import { historyOf } from './sizes';
import { median } from './statistics';

const SHORT_CONVERSATIONS = 10;
const LONG_TURNS = 200;
const AT_ONCE = 50;

const times = (count) => Array.from({ length: count }, (_, index) => index + 1);

/** The contenders take each turn one after another, so that all meet the same machine. */
export async function race(names, stage, { long = true } = {}) {
  const contenders = await Promise.all(
    names.map(async (name) => ({ ...(await startContender(name, stage)), short: [], curve: [], rates: [] })),
  );
  const forEach = async (work) => {
    for (const contender of contenders) await work(contender);
  };

  // The first two conversations warm each process up.
  for (const id of times(SHORT_CONVERSATIONS + 2)) {
    await forEach((one) => one.start(id));
    for (let turn = 1; turn <= 10; turn++) {
      await forEach(async (one) => one.turn(id).then((timing) => id > 2 && one.short.push(timing)));
    }
  }

  if (long) await playLong(forEach, stage);

  for (const repeat of times(3)) {
    await forEach(async (one) => {
      const ids = times(AT_ONCE).map((index) => `crowd-${repeat}-${index}`);
      await Promise.all(ids.map((id) => one.start(id).then(() => one.turn(id))));
      const began = performance.now();
      await Promise.all(
        ids.map((id) =>
          one
            .turn(id)
            .then(() => one.turn(id))
            .then(() => one.turn(id)),
        ),
      );
      one.rates.push((AT_ONCE * 3 * 1_000) / (performance.now() - began));
    });
  }

  await forEach((one) => one.stop());
  return contenders.map(({ name, short, rates, curve, endedAt, transcriptBytes }) => ({
    name,
    earlyMs: median(short.map(({ ms }) => ms)),
    firstTextMs: median(short.flatMap(({ firstText }) => firstText ?? [])),
    turnsASecond: median(rates),
    ...{ curve, endedAt, transcriptBytes },
  }));
}

/** One conversation each, with a point on the curve every ten turns. */
async function playLong(forEach, { server, claude }) {
  await forEach(async (one) =>
    Object.assign(one, { bytesBefore: (await one.bytes()) ?? 0, workflowId: await one.start('long'), recent: [] }),
  );
  for (const turn of times(LONG_TURNS)) {
    await forEach(async (one) => {
      if (one.endedAt) return;
      try {
        one.recent.push((await one.turn('long')).ms);
      } catch (error) {
        console.log(`${one.name} ended at turn ${turn}: ${error.message}`);
        one.endedAt = turn;
        return;
      }
      one.transcriptBytes = claude.transcriptBytes;
      if (turn % 10 > 0) return;
      const history = one.workflowId ? await historyOf(server.temporal, one.workflowId) : { bytes: 0, events: 0 };
      const bytes = history.bytes + ((await one.bytes()) ?? 0) - one.bytesBefore;
      one.curve.push({ turn, ms: median(one.recent.splice(0)), bytes, eventsATurn: history.events / turn });
    });
  }
}
