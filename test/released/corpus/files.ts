import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import { temporal } from '@temporalio/proto';

export const { History } = temporal.api.history.v1;
export type History = temporal.api.history.v1.IHistory;
export type HistoryEvent = temporal.api.history.v1.IHistoryEvent;

/** The key of the encrypted histories. It protects nothing, and must not change. */
export const PAYLOAD_KEYS = `corpus:${Buffer.alloc(32, 'corpus').toString('base64')}`;

const RELEASED = join(__dirname, '..');
const MANIFEST = 'manifest.json';
/** Protobuf `History` messages, one after another in the order of the manifest. */
const HISTORIES = 'histories.pb.br';

/** One run of a conversation's workflow. */
export interface Run {
  name: string;
  history: History;
}

export interface CoveredRun extends Run {
  covers: string[];
}

export const corpusFolder = (release: string) => join(RELEASED, release, 'histories');

export function releasesWithCorpus(): string[] {
  return readdirSync(RELEASED).filter((release) => existsSync(corpusFolder(release)));
}

export function readCorpus(release: string): CoveredRun[] {
  const folder = corpusFolder(release);
  const manifest = JSON.parse(readFileSync(join(folder, MANIFEST), 'utf8'));
  const histories = brotliDecompressSync(readFileSync(join(folder, HISTORIES)));
  let end = 0;
  return manifest.map(({ name, bytes, covers }) => {
    const start = end;
    end += bytes;
    return { name, covers: covers.split(' '), history: History.decode(histories.subarray(start, end)) };
  });
}

/** Fails if the release has a corpus already. */
export function writeCorpus(release: string, runs: CoveredRun[]): void {
  const histories = runs.map(({ history }) => History.encode(history).finish());
  const lines = runs.map(({ name, covers }, index) =>
    JSON.stringify({ name, bytes: histories[index].length, covers: covers.join(' ') }),
  );
  const params = { [constants.BROTLI_PARAM_LGWIN]: constants.BROTLI_MAX_WINDOW_BITS };
  const compressed = brotliCompressSync(Buffer.concat(histories), { params });

  const folder = corpusFolder(release);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, HISTORIES), compressed, { flag: 'wx' });
  writeFileSync(join(folder, MANIFEST), `[\n${lines.join(',\n')}\n]\n`, { flag: 'wx' });
}
