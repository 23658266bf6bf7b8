import { readFileSync } from 'node:fs';
import { relative } from 'node:path';
import ts from 'typescript';

const RESOLUTION = { moduleResolution: ts.ModuleResolutionKind.Bundler, jsx: ts.JsxEmit.Preserve };
const importsByFile = new Map();

function resolve(specifier, from) {
  if (!specifier.startsWith('.')) return undefined;
  return ts.resolveModuleName(specifier, from, RESOLUTION, ts.sys).resolvedModule?.resolvedFileName;
}

function importsOf(file) {
  if (!importsByFile.has(file)) {
    const { importedFiles } = ts.preProcessFile(readFileSync(file, 'utf8'));
    importsByFile.set(
      file,
      importedFiles.flatMap(({ fileName }) => resolve(fileName, file) ?? []),
    );
  }
  return importsByFile.get(file);
}

function pathBetween(from, to, seen = new Set()) {
  if (from === to) return [to];
  if (seen.has(from)) return undefined;
  seen.add(from);
  for (const next of importsOf(from)) {
    const rest = pathBetween(next, to, seen);
    if (rest) return [from, ...rest];
  }
  return undefined;
}

/** An ESLint rule. The published ones let a circle of type imports pass. */
export const noImportCircle = {
  create: (context) => ({
    'ImportDeclaration, ExportNamedDeclaration[source], ExportAllDeclaration'(node) {
      const imported = resolve(node.source.value, context.filename);
      const circle = imported && pathBetween(imported, context.filename);
      if (!circle) return;
      const names = circle.map((file) => relative(context.cwd, file));
      context.report({ node, message: `This import closes a circle: ${names.join(' → ')}.` });
    },
  }),
};
