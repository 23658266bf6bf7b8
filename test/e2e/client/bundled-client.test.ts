import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { reply } from 'holdline/testing';
import { useTemporal } from '../../support/harness';
import { useProcesses } from '../../support/processes';
import { mediaIn, png } from '../../support/sample-files';

const temporal = useTemporal();
const shell = useProcesses();
const withPostgres = process.env.TEST_POSTGRES ? test : test.skip;

const PROGRAM = `
  import fastify from 'fastify';
  import { connect } from 'holdline/client';
  import { holdlineApi } from 'holdline/http';

  async function main() {
    const client = await connect();
    const app = fastify().register(holdlineApi, { client, authenticate: () => ({ id: 'ada' }) });
    const chat = client.conversation(process.argv[2]);
    await app.inject({ method: 'POST', url: '/v1/conversations/' + chat.id + '/messages', body: { text: 'Hello' } });
    await chat.settled();
    for await (const event of chat.events({ follow: false })) if (event.type === 'reply') console.log(event.text);
    console.log((await app.inject('/v1/openapi.json')).json().info.title);
    await client.close();
  }
  main();`;

withPostgres(
  'one minified file, with no node_modules beside it, is a client and an API with payload keys',
  async () => {
    const payloadKeys = `one:${randomBytes(32).toString('base64')}`;
    const worker = { ...(await shell.pointAt(temporal.server, 'postgres')), payloadKeys };
    const { chat } = await temporal.start({}, [reply('Hello, Ada.')], { worker });
    const outfile = join(shell.folder, 'bundle.js');
    const stdin = { contents: PROGRAM, resolveDir: join(__dirname, '../../..') };
    await build({ stdin, outfile, bundle: true, minify: true, platform: 'node', logLevel: 'error' });
    const run = (env) =>
      promisify(execFile)(process.execPath, [outfile, chat.id], {
        cwd: shell.folder,
        env: { ...shell.env, HOLDLINE_PAYLOAD_KEYS: payloadKeys, ...env },
      });

    expect((await run()).stdout).toBe('Hello, Ada.\nHoldline\n');
    await expect(run({ HOLDLINE_DATABASE_URL: 'sqlite:store.db' })).rejects.toThrow(/mark better-sqlite3 as external/);
  },
);

const FILE_PROGRAM = `
  import { readFileSync } from 'node:fs';
  import { connect } from 'holdline/client';

  connect().then((client) => {
    const files = [{ name: 'box.png', data: readFileSync('box.png') }];
    return client.conversation(process.argv[2]).send('', { files }).finally(() => client.close());
  });`;

withPostgres('a bundle holds no reader of files, and sends one once the package is installed beside it', async () => {
  const worker = await shell.pointAt(temporal.server, 'postgres');
  const t = await temporal.start({ attachments: true }, [reply('A box.')], { worker });
  const [root, outfile] = [join(__dirname, '../../..'), join(shell.folder, 'bundle.js')];
  const stdin = { contents: FILE_PROGRAM, resolveDir: root };
  await build({ stdin, outfile, bundle: true, platform: 'node', logLevel: 'error' });
  writeFileSync(join(shell.folder, 'box.png'), (await png()).data);
  const run = () => promisify(execFile)(process.execPath, [outfile, t.chat.id], { cwd: shell.folder, env: shell.env });

  expect(readFileSync(outfile, 'utf8').match(/node_modules\/(sharp|@embedpdf|file-type)/)).toBeNull();
  await expect(run()).rejects.toThrow(/mark holdline as external/);
  mkdirSync(join(shell.folder, 'node_modules'));
  symlinkSync(root, join(shell.folder, 'node_modules/holdline'));
  await run();

  await t.settled();
  expect(mediaIn(t.requests[0])).toHaveLength(1);
});
