import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { register as registerRequire } from 'tsx/cjs/api';

import type { Agent } from '../agent';

/** The agents that a TypeScript or JavaScript module exports as its default. */
export async function loadModule(path: string): Promise<[Agent, ...Agent[]]> {
  if (!existsSync(path)) throw new Error(`There is no agent module at ${path}.`);
  if (/\.[cm]?tsx?$/.test(path)) {
    registerRequire();
    // Its CommonJS build cannot find its own loader.
    (await import('tsx/esm/api')).register();
  }
  let exported: unknown = await import(pathToFileURL(resolve(path)).href);
  // A module compiled to CommonJS has its default one level further down.
  while (typeof exported === 'object' && exported !== null && 'default' in exported) exported = exported.default;

  const [first, ...rest] = [exported].flat();
  if (isAgent(first) && rest.every(isAgent)) return [first, ...rest];
  throw new Error(
    `${path} must export an agent, or a list of agents, as its default: export default defineAgent({ … }).`,
  );
}

function isAgent(value: unknown): value is Agent {
  return typeof value === 'object' && value !== null && 'notices' in value && 'price' in value;
}
