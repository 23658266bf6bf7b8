import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { register as registerRequire } from 'tsx/cjs/api';

import type { Agent } from '../agent';
import { registerPathAliases } from './path-aliases';
import { compilerTsconfig, isTypeScript } from './tsconfigs';

/** The agents that a TypeScript or JavaScript module exports as its default. */
export async function loadModule(path: string): Promise<[Agent, ...Agent[]]> {
  const [first, ...rest] = await defaultExportsOf(path, 'agent');
  if (isAgent(first) && rest.every(isAgent)) return [first, ...rest];
  throw new Error(
    `${path} must export an agent, or a list of agents, as its default: export default defineAgent({ … }).`,
  );
}

/** A module's default export, as a list. */
export async function defaultExportsOf(path: string, kind: string): Promise<unknown[]> {
  if (!existsSync(path)) throw new Error(`There is no ${kind} module at ${path}.`);
  if (isTypeScript(path)) await registerTypeScript(realpathSync(path));
  let exported: unknown = await import(pathToFileURL(resolve(path)).href);
  // A module compiled to CommonJS has its default one level further down.
  while (typeof exported === 'object' && exported !== null && 'default' in exported) exported = exported.default;
  return [exported].flat();
}

async function registerTypeScript(agentFile: string): Promise<void> {
  // Its CommonJS build cannot find its own loader.
  const { register: registerImport } = await import('tsx/esm/api');
  const chosen = process.env.TSX_TSCONFIG_PATH;
  const tsconfig = chosen || compilerTsconfig(agentFile);
  // Only this variable names a tsconfig for `require`. Programs that the agent starts must not inherit ours.
  if (tsconfig) process.env.TSX_TSCONFIG_PATH = tsconfig;
  registerRequire();
  if (!chosen) delete process.env.TSX_TSCONFIG_PATH;
  registerImport({ tsconfig });
  if (!chosen) registerPathAliases(agentFile);
}

function isAgent(value: unknown): value is Agent {
  return typeof value === 'object' && value !== null && 'notices' in value && 'price' in value;
}
