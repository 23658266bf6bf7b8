import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { connect } from '../dist/client';
import { askForStream } from './pace';
import { startChild } from './processes';
import { QUESTION } from './turn';

/** Temporal's start-to-close timeout. */
const TOOK_TOO_LONG = 1;

export async function setUp(stage) {
  const taskQueue = randomUUID();
  const path = join(stage.folder, taskQueue);
  const settings = {
    temporal: { address: stage.server.address },
    taskQueue,
    databaseUrl: stage.postgresUrl ?? `sqlite:${path}`,
  };
  const client = await connect(settings);
  async function startCommand(args, env) {
    const child = startChild('../dist/cli/main.js', args, stage, {
      execArgv: [],
      env: {
        TEMPORAL_ADDRESS: stage.server.address,
        HOLDLINE_TASK_QUEUE: taskQueue,
        HOLDLINE_DATABASE_URL: settings.databaseUrl,
        ...env,
      },
    });
    // Its first line says that it is ready.
    await once(child.stdout, 'data');
    return child;
  }
  return {
    client,
    path,
    start: () => client.start({ agent: 'bench', principal: { id: randomUUID() } }),
    startCommand,
    startWorker: (env = {}) => startCommand(['worker', join(__dirname, 'solo-agent.ts')], env),
  };
}

/** The worker's memory, with `count` conversations waiting for approval. */
export async function manyWaiting(stage, count) {
  const { client, start, startWorker } = await setUp(stage);
  const worker = await startWorker();
  let left = count;
  const fill = async () => {
    while (left-- > 0) {
      const chat = await start();
      await chat.send('Call refund');
      if ((await chat.settled()).state !== 'awaiting_approval') throw new Error('A conversation is not waiting.');
    }
  };
  await Promise.all(Array.from({ length: 20 }, fill));
  worker.send('memory');
  const [memory] = await once(worker, 'message');
  worker.disconnect();
  await client.close();
  return memory;
}

/** Seconds from `kill -9` until the turn has ended on a second worker. */
export async function failover(stage, during) {
  const { client, start, startWorker } = await setUp(stage);
  const doomed = await startWorker({ HANG: 'yes' });
  const caught =
    during === 'write'
      ? once(doomed, 'message')
      : new Promise((resolve) => (stage.claude.beforeAnswer = () => new Promise(() => resolve())));
  const chat = await start();
  await chat.send('Call pay');
  await caught;
  stage.claude.beforeAnswer = async () => {};
  const successor = await startWorker();

  const began = performance.now();
  doomed.kill('SIGKILL');
  const { state } = await chat.settled();
  const seconds = (performance.now() - began) / 1_000;
  if (state !== 'idle') throw new Error(`The turn ended as ${state}.`);
  successor.disconnect();
  await client.close();
  return seconds;
}

/** What becomes of a reply of 20 seconds whose worker gets SIGTERM as it begins, while a second worker starts. */
export async function deploy(stage) {
  const { claude } = stage;
  const { client, start, startWorker } = await setUp(stage);
  const leaving = await startWorker();
  const chat = await start();
  await chat.send(askForStream(4_000));
  while (claude.streaming === 0) await setTimeout(10);

  const began = performance.now();
  leaving.kill('SIGTERM');
  await startWorker();
  const { state } = await chat.settled();
  const seconds = (performance.now() - began) / 1_000;
  if (state !== 'idle') throw new Error(`The turn ended as ${state}.`);
  await client.close();
  return { seconds, isStartedAgain: claude.cutShort > 0 };
}

/** `count` conversations of so many turns all write at once, to a worker that has none of them in memory. */
export async function wakeTogether(stage, count, turns) {
  const { client, start, startWorker } = await setUp(stage);
  const leaving = await startWorker();
  const chats = await Promise.all(Array.from({ length: count }, start));
  const takeTurns = () => Promise.all(chats.map((chat) => chat.send(QUESTION).then(() => chat.settled())));
  for (let turn = 0; turn < turns; turn++) await takeTurns();
  leaving.kill('SIGTERM');
  await once(leaving, 'exit');
  await startWorker();

  const began = performance.now();
  await takeTurns();
  const seconds = (performance.now() - began) / 1_000;
  const { workflow } = stage.server.temporal;
  const histories = await Promise.all(chats.map(({ workflowId }) => workflow.getHandle(workflowId).fetchHistory()));
  const events = histories.flatMap(({ events }) => events);
  await client.close();
  return {
    seconds,
    eventsEach: events.length / count,
    tasksTimedOut: events.filter((event) => event.workflowTaskTimedOutEventAttributes?.timeoutType === TOOK_TOO_LONG)
      .length,
  };
}
