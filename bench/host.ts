// Runs one contender in a process of its own, and times its turns there.
import { ANSWER } from './turn';

const [name, settings] = process.argv.slice(2);
const ready = import(`./contenders/${name}.ts`).then(({ setUp }) => setUp(JSON.parse(settings)));

const commands = {
  start: (contender, id) => contender.start?.(id),
  bytes: (contender, id) => contender.bytes?.(id),
  async turn(contender, id) {
    const began = performance.now();
    let firstText;
    const answer = await contender.turn(id, () => (firstText ??= performance.now() - began));
    const ms = performance.now() - began;
    if (!answer.endsWith(ANSWER)) throw new Error(`${name} answered: ${answer}`);
    return { ms, firstText };
  },
};

process.on('message', async ({ ticket, command, id }) => {
  try {
    process.send({ ticket, result: await commands[command](await ready, id) });
  } catch (error) {
    process.send({ ticket, error: `${error.message} ${error.cause?.message ?? ''}` });
  }
});
process.on('disconnect', () => process.exit());
