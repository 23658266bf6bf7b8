import { dirname, join, relative, sep } from 'node:path';

/** An ESLint rule. `layers` gives each folder the others that it may import, and `types` allows types from all. */
export function importsPointOneWay(layers) {
  const innermostFirst = Object.keys(layers).toSorted((a, b) => b.length - a.length);
  return {
    create(context) {
      function layerOf(file) {
        const path = relative(context.cwd, file).replaceAll(sep, '/');
        return innermostFirst.find((folder) => `${path}/`.startsWith(`${folder}/`));
      }
      const own = layerOf(context.filename);
      if (!Array.isArray(layers[own])) return {};
      const allowed = [own, 'contract', ...layers[own]];
      return {
        'ImportDeclaration, ExportNamedDeclaration[source], ExportAllDeclaration'(node) {
          const { source, importKind, exportKind } = node;
          const other = source.value.startsWith('.') && layerOf(join(dirname(context.filename), source.value));
          const isAllowedType = (importKind ?? exportKind) === 'type' && allowed.includes('types');
          if (!other || allowed.includes(other) || isAllowedType) return;
          context.report({ node, message: `${own} may not import ${other}. See "Layout" in docs/architecture.md.` });
        },
      };
    },
  };
}
