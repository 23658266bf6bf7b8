import { join } from 'node:path';
import ts from 'typescript';
import { entryPointsOf, THIS_BUILD } from '../support/install';
import { TypeComparison } from './type-comparison';

const OPTIONS: ts.CompilerOptions = {
  strict: true,
  target: ts.ScriptTarget.ES2023,
  module: ts.ModuleKind.Node20,
  types: ['node'],
  typeRoots: [join(THIS_BUILD, 'node_modules/@types')],
};

/** The changes between two builds' declarations that could stop a user's program from compiling. */
export function breakingTypeChanges(buildBefore: string, buildAfter: string): string[] {
  const [entriesBefore, entriesAfter] = [entryPointsOf(buildBefore), entryPointsOf(buildAfter)];
  const program = ts.createProgram(
    [...entriesBefore, ...entriesAfter].map(({ types }) => types),
    OPTIONS,
  );
  const checker = program.getTypeChecker();
  const isOurs = ({ fileName }: ts.SourceFile) => !fileName.includes('/node_modules/');
  // An import that does not resolve gives `any`, which would pass every comparison.
  const errors = program
    .getSourceFiles()
    .filter(isOurs)
    .flatMap((file) => program.getSemanticDiagnostics(file));
  if (errors.length > 0) throw new Error(ts.formatDiagnostics(errors, ts.createCompilerHost(OPTIONS)));

  const comparison = new TypeComparison(checker, isOurs);
  const exportsOf = (file: string) => {
    const symbols = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)));
    const resolve = (symbol: ts.Symbol) =>
      symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
    return new Map(symbols.map((symbol) => [symbol.name, resolve(symbol)]));
  };

  return entriesBefore.flatMap((entry) => {
    const entryAfter = entriesAfter.find(({ name }) => name === entry.name);
    if (!entryAfter) return [`${entry.name} is gone`];
    const exportsAfter = exportsOf(entryAfter.types);
    return [...exportsOf(entry.types)].flatMap(([name, symbol]) =>
      exportChanges(checker, comparison, symbol, exportsAfter.get(name)).map(
        (change) => `${entry.name} > ${name}${change}`,
      ),
    );
  });
}

function exportChanges(checker: ts.TypeChecker, comparison: TypeComparison, before: ts.Symbol, after?: ts.Symbol) {
  if (!after) return [' is gone'];
  const isClass = before.flags & ts.SymbolFlags.Class;
  // The constructors of the client and the test kit take internals, and only their instances are exported.
  if (before.flags & ts.SymbolFlags.Value && (!isClass || isError(checker, before))) {
    return comparison.changes(checker.getTypeOfSymbol(before), checker.getTypeOfSymbol(after), 'read');
  }

  // A name does not say which way its values go. The functions that take or give them are checked the right way.
  const types = [checker.getDeclaredTypeOfSymbol(before), checker.getDeclaredTypeOfSymbol(after)] as const;
  const whenRead = comparison.changes(...types, 'read');
  return comparison.changes(...types, 'given').length > 0 ? whenRead : [];
}

function isError(checker: ts.TypeChecker, symbol: ts.Symbol) {
  return checker.getDeclaredTypeOfSymbol(symbol).getProperty('stack') !== undefined;
}
