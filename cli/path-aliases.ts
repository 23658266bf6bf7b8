import { statSync } from 'node:fs';
import Module, { type InitializeHook, type ResolveHook, type ResolveHookContext } from 'node:module';
import { isAbsolute, sep } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { isTypeScript, tsconfigsOf, workingTsconfig, type Tsconfig } from './tsconfigs';

const EXTENSIONS = ['.ts', '.tsx', '.js', '.jsx', '.json'];
/** What tsx adds to a path to find its module. */
export const ENDINGS = ['', ...EXTENSIONS, ...EXTENSIONS.map((extension) => `/index${extension}`), '/package.json'];

/** The parts of Node's loader that its types for version 20 lack. */
export const loader = Module as unknown as {
  _resolveFilename: (specifier: string, parent?: { filename?: string | null } | null, ...rest: unknown[]) => string;
  registerHooks?: (hooks: { resolve: ResolveHook }) => unknown;
};

/** For a TypeScript file whose own tsconfigs lack an alias: the agent's, and the working folder's. */
let fallbacks: Tsconfig[] = [];

/** tsx knows one tsconfig. In a monorepo each package has its own, and `@/` means another folder in each. */
export function registerPathAliases(agentFile: string): void {
  initialize(agentFile);
  const resolveFilename = loader._resolveFilename;
  loader._resolveFilename = (specifier, parent, ...rest) =>
    resolveFilename.call(Module, findAliased(specifier, parent?.filename) ?? specifier, parent, ...rest);
  // The hook has to run before that of tsx, which uses the newer way where Node has it.
  if (loader.registerHooks) loader.registerHooks({ resolve });
  else Module.register(pathToFileURL(__filename), { data: agentFile });
}

/** Node calls this too, on the thread of its module hooks. */
export const initialize = ((agentFile: string): void => {
  fallbacks = [...tsconfigsOf(agentFile), ...[workingTsconfig() ?? []].flat()];
}) satisfies InitializeHook<string>;

/** Node's hook for `import`. */
export function resolve<Result>(
  specifier: string,
  context: ResolveHookContext,
  next: (specifier: string, context: ResolveHookContext) => Result,
): Result {
  const { parentURL, conditions } = context;
  const isImport = parentURL?.startsWith('file:') && [...conditions].includes('import');
  const path = parentURL && isImport ? findAliased(specifier, fileURLToPath(parentURL)) : undefined;
  return next(path ? pathToFileURL(path).href : specifier, context);
}

function findAliased(specifier: string, importer: string | null | undefined): string | undefined {
  if (!importer || importer.includes(`${sep}node_modules${sep}`)) return undefined;
  if (specifier.startsWith('.') || isAbsolute(specifier) || Module.isBuiltin(specifier)) return undefined;
  return [...tsconfigsOf(importer), ...(isTypeScript(importer) ? fallbacks : [])]
    .flatMap(({ placesOf }) => placesOf(specifier))
    .find(isModule);
}

function isModule(path: string): boolean {
  if (/\.d\.[cm]?ts$/.test(path)) return false;
  // An import of `x.js` may mean `x.ts` or `x.tsx`.
  const sources = [path.replace(/\.([cm]?)js$/, '.$1ts'), path.replace(/\.jsx?$/, '.tsx')];
  return [...sources, ...ENDINGS.map((ending) => path + ending)].some(isFile);
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
