import { mkdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { connect } from 'holdline/client';
import { reply, startFakeClaude } from 'holdline/testing';
import { WorkerProcess } from '../../../dist/cli/dev/worker-process';
import { eventsOf } from '../../support/deployments';
import { eventually } from '../../support/harness';
import { DEV_ON_FREE_PORTS, isRunning, useProcesses } from '../../support/processes';

const shell = useProcesses();
const at = (path) => join(shell.folder, path);

/** As many editors do: writes another file, and renames it. */
function save(path, text) {
  mkdirSync(dirname(at(path)), { recursive: true });
  writeFileSync(at(`${path}~`), text);
  renameSync(at(`${path}~`), at(path));
}

function project(type) {
  save('package.json', JSON.stringify({ type }));
  mkdirSync(at('node_modules'));
  symlinkSync(join(__dirname, '../../..'), at('node_modules/holdline'));
  save('text/prompt.ts', "export const system: string = 'One.';");
  save(
    'agent.ts',
    `import { defineAgent } from 'holdline';
     import { system } from './text/prompt';
     setInterval(() => undefined, 1000);
     console.log('pid', process.pid);
     export default defineAgent({ name: 'support', model: 'claude-sonnet-5-6', system });`,
  );
}

test('an open conversation gets each edit, a broken one changes nothing, and no load outlives its turn', async () => {
  project('module');
  const claude = await startFakeClaude({ respond: ({ system }) => reply(system[0].text) });
  const env = { ANTHROPIC_BASE_URL: claude.url, ANTHROPIC_API_KEY: 'dummy' };
  const dev = await shell.start([...DEV_ON_FREE_PORTS, 'agent.ts'], /no terminal/, env);
  const { address } = JSON.parse(readFileSync(at('.holdline/server.json'), 'utf8'));
  const client = await connect({ temporal: { address }, databaseUrl: `sqlite:${at('.holdline/holdline.db')}` });
  const chat = await client.start({ agent: 'support', principal: { id: 'ada' } });
  const say = async () => {
    await chat.send('Hello');
    await chat.settled();
    return (await eventsOf(chat)).findLast(({ type }) => type === 'reply').text;
  };
  const edit = async (path, text) => {
    const from = dev.output.length;
    save(path, text);
    await eventually(() => /Reloaded|Not reloaded/.test(dev.output.slice(from)));
    return dev.output.slice(from);
  };
  const loads = () => [...dev.output.matchAll(/pid \D*(\d+)/g)].map(([, pid]) => Number(pid));

  expect(await say()).toBe('One.');
  expect(await edit('text/prompt.ts', "export { system } from '../more/two';")).toMatch(/more\/two[^]*last good agent/);
  expect(await say()).toBe('One.');
  expect(await edit('more/two.ts', "export const system = 'Two.';")).toContain('Reloaded support');
  expect(await say()).toBe('Two.');
  expect((await fetch(/Web console +(\S+)/.exec(dev.output)[1])).ok).toBe(true);
  await eventually(() => !isRunning(loads()[0]));

  await Promise.all([client.close(), claude.close()]);
  expect(await dev.end('SIGINT')).toEqual([0, null]);
  expect(loads().map(isRunning)).toEqual([false, false]);
}, 120_000);

test.each(['commonjs', 'module'])(
  'a load in a %s project names the line that failed, and sees each mend',
  async (type) => {
    project(type);
    save('text/prompt.ts', "import './facts.json';\nthrow new Error('No prompt yet.');\nexport const system = '';");
    save('text/facts.json', '{}');
    save('other.ts', "import './later/tools';");

    const [throwing, lacking] = [new WorkerProcess(at('agent.ts')), new WorkerProcess(at('other.ts'))];

    await Promise.all([
      expect(throwing.loaded).rejects.toThrow(/^No prompt yet\.\n.*text\/prompt\.ts:2/),
      expect(lacking.loaded).rejects.toThrow('later/tools'),
    ]);
    expect([throwing.changedFiles(), lacking.changedFiles()]).toEqual([[], []]);
    save('unrelated.ts', '');
    save('text/facts.json', '[]');
    rmSync(at('text/prompt.ts'));
    save('later/tools/index.ts', '');
    expect(throwing.changedFiles().sort()).toEqual(['text/facts.json', 'text/prompt.ts'].map(at));
    expect(lacking.changedFiles()).toEqual([at('later/tools/index.ts')]);
  },
);
