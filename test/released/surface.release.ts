import { readFileSync } from 'node:fs';
import { startTestServer } from 'holdline/testing';
import { unaccepted } from './accepted-changes';
import { RELEASES } from './releases';
import { THIS_BUILD } from './support/install';
import { readSurface, surfaceFile } from './surface/read-surface';
import { breakingChanges, type Surface, type Terms } from './surface/surface';

const snapshotOf = (commit: string): Surface => JSON.parse(readFileSync(surfaceFile(commit), 'utf8'));

describe('this build', () => {
  let surface: Surface;
  beforeAll(async () => {
    const server = await startTestServer({ skipTime: false });
    surface = await readSurface(THIS_BUILD, server).finally(server.stop);
  });

  test.each(RELEASES)('has all that %s showed in its manual, its --help and its OpenAPI document', (commit) => {
    expect(unaccepted(breakingChanges(snapshotOf(commit), surface))).toEqual([]);
  });
});

describe('the comparison', () => {
  const changes = (before?: Terms, after?: Terms) =>
    breakingChanges({ a: {}, ...(before && { 'a > b': before }) }, { a: {}, ...(after && { 'a > b': after }) });

  test.each<[string, Terms, Terms]>([
    ['is gone', {}, undefined],
    ['is new and required', undefined, { required: true }],
    ['is now required', {}, { required: true }],
    ['is no longer string', { type: 'string' }, { type: 'number' }],
    ['may now be missing', { guaranteed: true }, {}],
    ['has lost no', { choices: ['yes', 'no'] }, { choices: ['yes'] }],
    ['must now be at most 64', { most: 128 }, { most: 64 }],
    ['no longer defaults to 5', { default: 5 }, { default: 6 }],
  ])('finds that a part %s', (found, before, after) => {
    expect(changes(before, after)).toEqual([`a > b ${found}`]);
  });

  test('lets additions and looser bounds pass', () => {
    expect(changes(undefined, {})).toEqual([]);
    expect(changes({ choices: ['yes'], most: 64, required: true }, { choices: ['yes', 'no'], most: 128 })).toEqual([]);
  });
});
