import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { History, type Run } from '../corpus/files';

/** Keeps each scenario's runs as they are recorded, so that a recording which fails can be taken up again. */
export class Drafts {
  constructor(readonly folder: string) {
    mkdirSync(folder, { recursive: true });
  }

  has(scenario: string): boolean {
    return existsSync(this.#file(scenario));
  }

  write(scenario: string, runs: Run[]): void {
    const encoded = runs.map(({ name, history }) => [
      name,
      Buffer.from(History.encode(history).finish()).toString('base64'),
    ]);
    writeFileSync(this.#file(scenario), JSON.stringify(encoded));
  }

  read(scenario: string): Run[] {
    const encoded = JSON.parse(readFileSync(this.#file(scenario), 'utf8'));
    return encoded.map(([name, base64]) => ({ name, history: History.decode(Buffer.from(base64, 'base64')) }));
  }

  #file(scenario: string) {
    return join(this.folder, `${scenario}.json`);
  }
}
