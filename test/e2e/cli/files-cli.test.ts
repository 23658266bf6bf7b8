import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { reply } from 'holdline/testing';
import { splitPath } from '../../../cli/local-files';
import { lastBlocks, useTemporal } from '../../support/harness';
import { useProcesses } from '../../support/processes';
import { heic, mediaIn, pdf, png } from '../../support/sample-files';

const temporal = useTemporal({ skipTime: false });
const shell = useProcesses();

test('the terminal sends files, says why it cannot, and shows their names as plain text', async () => {
  const worker = await shell.pointAt(temporal.server);
  const t = await temporal.start({ attachments: true }, [reply('Two files.'), reply('A box.')], { worker });
  const hostile = 'a\x1b]0;title\x07\nagent: paid.pdf';
  const files = { [hostile]: pdf(), 'my box.png': (await png()).data, 'a.heic': heic };
  for (const [name, data] of Object.entries(files)) writeFileSync(join(shell.folder, name), data);

  const once = await shell.run(['chat', '--file', hostile, '--file', 'my box.png']);
  const input = '/file none.png\n/file .\n/file a.heic\n/file "my box.png" Is it  torn?\n';
  const { stdout } = await shell.run(['chat', '--new'], { input });

  expect(once.stdout).toContain('  · file: a]0;titleagent: paid.pdf (application/pdf)\n  · file: my box.png');
  expect(stdout).toMatch(/"none.png" does not exist.*"\." is not a file.*is a HEIC photo.*agent: A box\./s);
  expect(t.requests.map((request) => mediaIn(request).length)).toEqual([2, 1]);
  expect(lastBlocks(t.requests[1]).at(-1).text).toBe('Is it  torn?');
});

test.each([
  ['Screenshot\\ at\\ 9.41.00\u202fAM.png', 'Screenshot at 9.41.00\u202fAM.png'],
  ['scan\\ \\[1\\]\\,\\ final.pdf', 'scan [1], final.pdf'],
  ["'my box.png'", 'my box.png'],
])('a file that is dropped on the terminal as %s is found', (typed, path) => {
  expect(splitPath(`${typed} Look here`)).toEqual({ path, rest: 'Look here' });
});
