// Makes dist/holdline-fetch.tgz, which ships inside Holdline. It takes its types from dist/, so run it after tsc.
import { execSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, posix } from 'node:path';
import { build } from 'esbuild';
import { SIGNAL_ROUTES } from '../dist/client/fetch/signal-routes.js';

const readJson = (file) => JSON.parse(readFileSync(file, 'utf8'));
const manifest = { ...readJson('client/fetch/package/package.json'), version: readJson('package.json').version };
const { exports, dependencies, peerDependencies } = manifest;
const packages = Object.keys({ ...dependencies, ...peerDependencies });
const entries = Object.values(exports).flatMap((entry) => /^\.\/dist\/(.+)\.js$/.exec(entry.default)?.[1] ?? []);

const root = mkdtempSync(join(tmpdir(), 'holdline-fetch-'));
process.on('exit', () => rmSync(root, { recursive: true }));
const outdir = join(root, 'dist');

/** Leaves out the signals' summaries, hints and checks, which only the server and the CLI need. */
const inlineSignalRoutes = {
  name: 'inline-signal-routes',
  setup: ({ onLoad }) =>
    onLoad({ filter: /fetch.signal-routes\.ts$/ }, () => ({
      contents: `export const SIGNAL_ROUTES = ${JSON.stringify(SIGNAL_ROUTES)};`,
    })),
};

const { metafile } = await build({
  entryPoints: entries.map((entry) => `${entry}.ts`),
  outdir,
  outbase: '.',
  bundle: true,
  // So that both entries throw the same error class.
  splitting: true,
  format: 'esm',
  target: 'es2022',
  external: packages,
  plugins: [inlineSignalRoutes],
  metafile: true,
});
const stray = Object.keys(metafile.inputs).find((input) => input.includes('node_modules'));
if (stray) throw new Error(`holdline-fetch may import only ${packages.join(' and ')}, and imports ${stray}.`);

const copied = new Set();
for (const entry of entries) copyTypes(entry);

cpSync('LICENSE', join(root, 'LICENSE'));
cpSync('client/fetch/package/README.md', join(root, 'README.md'));
writeFileSync(join(root, 'package.json'), JSON.stringify(manifest, null, 2));
// An `npm pack` of Holdline runs this script, and would hand its own flags down.
execSync('npm pack --dry-run=false --pack-destination=. --workspaces=false --loglevel=error', { cwd: root });
cpSync(join(root, `${manifest.name}-${manifest.version}.tgz`), 'dist/holdline-fetch.tgz');

/** Copies a module's declarations and those that they import. An ES module has to name a file in full. */
function copyTypes(module) {
  if (copied.has(module)) return;
  copied.add(module);
  const source = readFileSync(`dist/${module}.d.ts`, 'utf8');
  const types = source.replace(/(?<=(?:^(?:import|export) .*from |import\()['"])[^'"]+/gm, (name) => {
    if (packages.includes(name)) return name;
    if (!name.startsWith('.')) throw new Error(`The types of ${module} import ${name}, which holdline-fetch lacks.`);
    const file = existsSync(join('dist', dirname(module), `${name}.d.ts`)) ? name : `${name}/index`;
    copyTypes(posix.join(posix.dirname(module), file));
    return `${file}.js`;
  });
  mkdirSync(join(outdir, dirname(module)), { recursive: true });
  writeFileSync(join(outdir, `${module}.d.ts`), types);
}
