import { readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text, useMcp } from '../../support/mcp';

const { folder, open, newPath } = useMcp();
const like = (pattern) => text(expect.stringMatching(pattern));
const serverOf = (name, args = [], env = {}) => ({
  command: process.execPath,
  args: [require.resolve(`@modelcontextprotocol/server-${name}/dist/index.js`), ...args],
  env,
});

describe('the filesystem server', () => {
  const root = realpathSync(folder);
  const fileWith = (name, content) => (writeFileSync(join(root, name), content), { path: join(root, name) });
  let files;
  beforeAll(async () => {
    const tools = { read_text_file: { effect: 'read' }, read_media_file: { effect: 'read' } };
    files = await open({ server: serverOf('filesystem', [root]), tools });
  });

  test('loads whole, and Claude reads a file once although the server sends it twice', async () => {
    const path = join(root, 'note.txt');
    expect(files.warnings).toEqual([]);
    expect(await files.call('write_file', { path, content: 'Owed: 5' })).toEqual({ done: [like(/wrote/)] });
    expect(await files.call('read_text_file', { path })).toEqual({ done: [text('Owed: 5')] });
  });

  test('a read that fails is refused, and a write that fails is in doubt', async () => {
    const { path } = fileWith('terms.txt', 'Net 30');
    expect(await files.call('read_text_file', { path: `${path}.gone` })).toEqual({
      refused: expect.stringMatching(/ENOENT/),
    });
    expect(await files.call('edit_file', { path, edits: [{ oldText: 'Net 60', newText: '' }] })).toEqual({
      crashed: expect.stringMatching(/may have happened.*Net 60/s),
    });
  });

  test('a file of 6 MB, which it sends as 12, is cut, and the server goes on', async () => {
    const large = files.call('read_text_file', fileWith('large.txt', 'x'.repeat(6_000_000)));
    const small = files.call('read_text_file', fileWith('small.txt', 'Small'));
    expect(await large).toEqual({ done: [like(/\[Cut: .* of 6000000 characters/)] });
    expect(await small).toEqual({ done: [text('Small')] });
  });

  test.each([
    ['bill.pdf', '%PDF-1.4', [like(/bill.pdf/), expect.objectContaining({ type: 'document' })]],
    ['call.wav', 'RIFF', [like(/Left out: audio/)]],
    ['bills.zip', 'PK\0\0', [like(/Left out: .*bills.zip/)]],
  ])('%s is shown or noted', async (name, content, done) => {
    expect(await files.call('read_media_file', fileWith(name, content))).toEqual({ done });
  });
});

test('the memory server loads whole, keeps what it is told, and its JSON is not repeated', async () => {
  const store = newPath();
  const memory = await open({ server: serverOf('memory', [], { MEMORY_FILE_PATH: store }) });
  const entities = [{ name: 'Ada', entityType: 'customer', observations: ['Likes maps'] }];

  expect(memory.warnings).toEqual([]);
  expect(await memory.call('create_entities', { entities })).toEqual({ done: [like(/Likes maps/)] });
  expect(await memory.call('search_nodes', { query: 'maps' })).toEqual({ done: [like(/Ada/)] });
  expect(await memory.call('create_entities', {})).toEqual({ refused: expect.stringMatching(/entities/) });
  expect(readFileSync(store, 'utf8')).toContain('Likes maps');
});

test('the everything server loads whole, and gives resources, structured content and the result of a task', async () => {
  const { call, warnings } = await open({ server: serverOf('everything', ['stdio']) });

  const outcomes = await Promise.all([
    call('get-resource-links', { count: 1 }),
    call('get-resource-reference', { resourceType: 'Blob', resourceId: 2 }),
    call('get-structured-content', { location: 'Chicago' }),
    call('simulate-research-query', { topic: 'maps' }),
  ]);

  expect(warnings).toEqual([]);
  expect(outcomes).toEqual([
    { done: expect.arrayContaining([like(/demo:\/\/resource.*text\/plain/)]) },
    { done: expect.arrayContaining([like(/^Resource demo:.*\nResource 2/)]) },
    { done: [like(/temperature/)] },
    { done: [like(/Research Report: maps/)] },
  ]);
});
