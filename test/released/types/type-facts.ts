import ts from 'typescript';

export const membersOf = (type: ts.Type) => (type.isUnion() ? type.types : [type]);

export function isObject(type: ts.Type): boolean {
  return type.isIntersection() ? type.types.every(isObject) : Boolean(type.flags & ts.TypeFlags.Object);
}

export const isOptional = (property: ts.Symbol) => Boolean(property.flags & ts.SymbolFlags.Optional);

export function isPrivate({ name, valueDeclaration }: ts.Symbol): boolean {
  const modifiers = valueDeclaration ? ts.getCombinedModifierFlags(valueDeclaration) : 0;
  return name.startsWith('#') || Boolean(modifiers & ts.ModifierFlags.NonPublicAccessibilityModifier);
}

export function requiredCount(checker: ts.TypeChecker, { parameters }: ts.Signature): number {
  const isRequired = ({ valueDeclaration: declaration }: ts.Symbol) =>
    !declaration || !(declaration.dotDotDotToken || checker.isOptionalParameter(declaration));
  return parameters.filter(isRequired).length;
}
