import { DefinitionError } from './definition-error';
import { followRef, mapValues, type JsonSchema } from './json-schema';

const FORMATS = ['date-time', 'time', 'date', 'duration', 'email', 'hostname', 'uri', 'ipv4', 'ipv6', 'uuid'];
/** Lookaround, named groups, word boundaries, backreferences and Unicode classes. */
const BEYOND_SIMPLE_PATTERNS = /\(\?[=!<]|\\[bBkpP1-9]/;

/**
 * Reduces a schema to what Claude's strict mode accepts. A constraint that has to go moves into
 * the description, where Claude can still read it; a shape that cannot be kept is an error.
 */
export function toStrictSchema(tool: string, root: JsonSchema): JsonSchema {
  function reduce(schema: JsonSchema, path: string[], refs: string[]): JsonSchema {
    const refuse = (shape: string) =>
      new DefinitionError(
        `Tool "${tool}" has ${shape} at ${path.join('.')}, which strict mode cannot express. Change the schema, or set strict: false.`,
      );
    const { $ref, $defs, description, properties, additionalProperties, items, anyOf, oneOf, ...keywords } = schema;

    if ($ref) {
      if (refs.includes($ref)) throw refuse('a recursive schema');
      const { $ref: inlined, ...beside } = schema;
      return reduce({ ...followRef($ref, root), ...beside }, path, [...refs, $ref]);
    }
    const shape = inexpressibleShape(schema);
    if (shape) throw refuse(shape);

    const reduced: JsonSchema = {};
    const notes: string[] = [];
    for (const [keyword, value] of Object.entries(keywords)) {
      if (isNoise(keyword, value, schema)) continue;
      if (isSupported(keyword, value)) reduced[keyword] = value;
      else notes.push(`${keyword}: ${typeof value === 'string' ? value : JSON.stringify(value)}`);
    }
    const described = [description, notes.length > 0 && `(${notes.join(', ')})`].filter(Boolean).join(' ');
    if (described) reduced.description = described;

    const members = anyOf ?? oneOf;
    if (members) reduced.anyOf = members.map((member) => reduce(member, path, refs));
    if (items) reduced.items = reduce(items, [...path, '[]'], refs);
    if (schema.type === 'object') {
      reduced.properties = mapValues(properties ?? {}, (property, key) => reduce(property, [...path, key], refs));
      reduced.additionalProperties = false;
    }
    return reduced;
  }

  return reduce(root, ['input'], ['#']);
}

function inexpressibleShape(schema: JsonSchema): string | undefined {
  const members = schema.anyOf ?? schema.oneOf;
  if (schema.additionalProperties || schema.patternProperties) return 'an object with open keys';
  if (schema.prefixItems) return 'a tuple';
  if (schema.not) return 'a negation';
  if (schema.allOf && (!schema.type || schema.type === 'object')) return 'an intersection';
  if (members && schema.type) return 'a union beside a type';
  if (!members && !schema.type && !schema.enum && !('const' in schema)) return 'a value of any type';
  return undefined;
}

function isSupported(keyword: string, value: unknown): boolean {
  switch (keyword) {
    case 'format':
      return FORMATS.includes(value as string);
    case 'pattern':
      return !BEYOND_SIMPLE_PATTERNS.test(value as string);
    case 'minItems':
      return value === 0 || value === 1;
    default:
      return ['type', 'required', 'enum', 'const', 'default'].includes(keyword);
  }
}

/** What zod adds by itself: the range of a safe integer, and a long pattern that restates a format. */
function isNoise(keyword: string, value: unknown, schema: JsonSchema): boolean {
  if (keyword === 'pattern') return isSupported('format', schema.format);
  return ['minimum', 'maximum'].includes(keyword) && Math.abs(value as number) === Number.MAX_SAFE_INTEGER;
}
