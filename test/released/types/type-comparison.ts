import ts from 'typescript';
import { isObject, isOptional, isPrivate, membersOf, requiredCount } from './type-facts';

/** Whether a user's program gives values of a type to Holdline, or reads them from it. */
type Use = 'given' | 'read';

/** Only Holdline makes these, so they can gain members even where a program passes them back. */
const MADE_BY_HOLDLINE = ['Client', 'Conversation', 'AgentTest', 'TestServer'];
/** Documented as opaque. */
const OPAQUE = ['Agent', 'Tool', 'ToolSource'];

const opposite = (use: Use): Use => (use === 'given' ? 'read' : 'given');
const under = (step: string, changes: string[]) => changes.map((change) => ` > ${step}${change}`);

/**
 * Walks a released type and today's side by side. Plain assignability would not do: it refuses a new event type,
 * and lets a removed option or a narrowed parameter of a method pass.
 */
export class TypeComparison {
  readonly #known = { given: new Map(), read: new Map() };

  constructor(
    private readonly checker: ts.TypeChecker,
    private readonly isOurs: (file: ts.SourceFile) => boolean,
  ) {}

  /** Each change as the rest of a sentence that begins with the type's path. */
  changes(before: ts.Type, after: ts.Type, use: Use): string[] {
    if (before === after) return [];
    if (!this.#known[use].has(before)) this.#known[use].set(before, new Map());
    const known = this.#known[use].get(before);
    if (!known.has(after)) {
      // A recursive type meets itself here, and counts as unchanged meanwhile.
      known.set(after, []);
      known.set(after, this.#compare(before, after, use));
    }
    return known.get(after);
  }

  #compare(before: ts.Type, after: ts.Type, use: Use): string[] {
    const { checker } = this;
    const [source, target] = use === 'given' ? [before, after] : [after, before];
    if (target.flags & (ts.TypeFlags.Any | ts.TypeFlags.Unknown | ts.TypeFlags.Void)) return [];
    if (before.flags & ts.TypeFlags.Instantiable && after.flags & ts.TypeFlags.Instantiable) {
      const constraintOf = (type: ts.Type) => checker.getBaseConstraintOfType(type) ?? checker.getUnknownType();
      const constraints = [constraintOf(before), constraintOf(after)] as const;
      if (constraints[0] !== before) return this.changes(...constraints, use);
    }
    // A type that has gained a parameter.
    const widest =
      !(before.flags & ts.TypeFlags.Instantiable) &&
      after.flags & ts.TypeFlags.IndexedAccess &&
      checker.getBaseConstraintOfType(after);
    if (widest && widest !== after) return this.changes(before, widest, use);
    if (before.isUnion() || after.isUnion()) return this.#compareUnions(before, after, use);
    if (isObject(before) && isObject(after)) return this.#compareObjects(before, after, use);
    return checker.isTypeAssignableTo(source, target) ? [] : [this.#replaced(before, after)];
  }

  #compareUnions(before: ts.Type, after: ts.Type, use: Use): string[] {
    const [membersBefore, membersAfter] = [membersOf(before), membersOf(after)];
    const lost = membersBefore.flatMap((member) => {
      const mayGo = use === 'read' && member.flags & (ts.TypeFlags.Null | ts.TypeFlags.Undefined);
      if (mayGo || membersAfter.includes(member)) return [];
      const attempts = membersAfter
        .filter((other) => this.#couldBe(member, other))
        .map((other) => this.changes(member, other, use));
      const [closest] = attempts.sort((one, other) => one.length - other.length);
      return closest ?? [` has lost ${this.#describe(member)}`];
    });
    if (use === 'given') return lost;
    const surprises = membersAfter.filter((member) => !this.#fitsAmong(member, membersBefore));
    return [...lost, ...surprises.map((member) => ` may now be ${this.#describe(member)}`)];
  }

  /** Objects with different tags, such as two events, are not versions of each other. */
  #couldBe(before: ts.Type, after: ts.Type): boolean {
    const { checker } = this;
    if (!isObject(before) || !isObject(after)) {
      return !isObject(before) && !isObject(after) && checker.isTypeAssignableTo(before, after);
    }
    return before.getProperties().every((property) => {
      const [tag, other] = [checker.getTypeOfSymbol(property), after.getProperty(property.name)];
      if (!tag.isLiteral() || !other) return true;
      const otherTag = checker.getTypeOfSymbol(other);
      return checker.isTypeAssignableTo(tag, checker.getBaseConstraintOfType(otherTag) ?? otherTag);
    });
  }

  /** A new member of a union that programs read must be like the old ones: a new state, or a new event. */
  #fitsAmong(member: ts.Type, others: ts.Type[]): boolean {
    const { checker } = this;
    if (!isObject(member)) {
      return others.some((other) => checker.isTypeAssignableTo(member, checker.getBaseTypeOfLiteralType(other)));
    }
    const objects = others.filter(isObject);
    const shared = objects[0]?.getProperties().filter(({ name }) => objects.every((one) => one.getProperty(name)));
    return shared?.every(({ name }) => member.getProperty(name)) ?? false;
  }

  #compareObjects(before: ts.Type, after: ts.Type, use: Use): string[] {
    const { checker } = this;
    const name = before.symbol?.name;
    const isSameName = name === after.symbol?.name;
    if (this.#isForeign(before) && isSameName) {
      const argumentsOf = (type: ts.Type) => (type.target ? checker.getTypeArguments(type) : []);
      const argumentsAfter = argumentsOf(after);
      return argumentsOf(before).flatMap((type, index) => this.changes(type, argumentsAfter[index] ?? type, use));
    }
    if (OPAQUE.includes(name) && isSameName) return [];
    if (MADE_BY_HOLDLINE.includes(name) && use === 'given') return [];
    return [
      ...this.#compareProperties(before, after, use),
      ...checker.getIndexInfosOfType(before).flatMap(({ keyType, type }) => {
        const other = checker.getIndexInfosOfType(after).find((info) => info.keyType === keyType);
        return under('any key', other ? this.changes(type, other.type, use) : [' is gone']);
      }),
      ...this.#compareOverloads(before.getCallSignatures(), after.getCallSignatures(), use),
      ...this.#compareOverloads(before.getConstructSignatures(), after.getConstructSignatures(), use),
    ];
  }

  #compareProperties(before: ts.Type, after: ts.Type, use: Use): string[] {
    const { checker } = this;
    // By the escaped name, which a property under a symbol has too.
    const propertiesOf = (type: ts.Type) =>
      new Map(type.getProperties().flatMap((one) => (isPrivate(one) ? [] : [[one.escapedName, one]])));
    const [propertiesBefore, propertiesAfter] = [propertiesOf(before), propertiesOf(after)];
    const changed = [...propertiesBefore].flatMap(([key, property]) => {
      const other = propertiesAfter.get(key);
      if (!other) return under(property.name, [' is gone']);
      if (use === 'given' && isOptional(property) && !isOptional(other))
        return under(property.name, [' is now required']);
      return under(property.name, this.changes(checker.getTypeOfSymbol(property), checker.getTypeOfSymbol(other), use));
    });
    const demanded = [...propertiesAfter]
      .filter(([key, property]) => use === 'given' && !isOptional(property) && !propertiesBefore.has(key))
      .flatMap(([, { name }]) => under(name, [' is new and required']));
    return [...changed, ...demanded];
  }

  #compareOverloads(before: readonly ts.Signature[], after: readonly ts.Signature[], use: Use): string[] {
    return before.flatMap((signature) => {
      const attempts = after.map((other) => this.#compareSignatures(signature, other, use));
      return attempts.sort((one, other) => one.length - other.length)[0] ?? [' can no longer be called'];
    });
  }

  #compareSignatures(before: ts.Signature, after: ts.Signature, use: Use): string[] {
    const { checker } = this;
    const parameters = before.parameters.flatMap((parameter, index) => {
      const changes = after.parameters[index]
        ? this.changes(before.getTypeParameterAtPosition(index), after.getTypeParameterAtPosition(index), opposite(use))
        : [' is gone'];
      return under(`argument ${index + 1}`, changes);
    });
    const needsMore = use === 'read' && requiredCount(checker, after) > requiredCount(checker, before);
    return [
      ...parameters,
      ...(needsMore ? [' needs more arguments'] : []),
      ...under('result', this.changes(before.getReturnType(), after.getReturnType(), use)),
    ];
  }

  /** A class or an interface of a dependency, or of the language. */
  #isForeign({ symbol }: ts.Type): boolean {
    const isNamed = symbol?.flags & (ts.SymbolFlags.Class | ts.SymbolFlags.Interface);
    return Boolean(isNamed) && !this.isOurs(symbol.declarations[0].getSourceFile());
  }

  #replaced(before: ts.Type, after: ts.Type): string {
    return ` was ${this.#describe(before)}, and is ${this.#describe(after)}`;
  }

  #describe(type: ts.Type): string {
    return this.checker.typeToString(type);
  }
}
