import { isRecord, isTyped, isTypedJson, own, typed } from './edit';

/** The part of JSON Schema that decides which control a value gets. The server checks the rest. */
export interface Schema {
  type?: string | string[];
  description?: string;
  enum?: unknown[];
  const?: unknown;
  properties?: Record<string, Schema>;
  required?: string[];
  items?: Schema;
  prefixItems?: Schema[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  allOf?: Schema[];
  $ref?: string;
}

/** One kind of value that a schema allows. */
export type Shape =
  | { is: 'string' | 'number' | 'integer' | 'null' | 'json' }
  | { is: 'choice'; options: unknown[] }
  | { is: 'object'; properties: Record<string, Schema>; required: string[] }
  | { is: 'array'; items: Schema };

const JSON_SHAPE: Shape = { is: 'json' };

/** Follows references, and merges a lone `allOf`. It goes one level deep, so recursive schemas end. */
export function resolve(schema: Schema, root: Schema, seen: string[] = []): Schema {
  const { $ref, allOf, ...rest } = schema;
  if (allOf?.length === 1) return resolve({ $ref, ...allOf[0], ...rest }, root, seen);
  if (!$ref || seen.includes($ref)) return rest;
  const keys = $ref.split('/').slice(1);
  const target = keys.reduce<unknown>((part, key) => (isRecord(part) ? own(part, key) : undefined), root);
  return isRecord(target) ? resolve({ ...target, ...rest }, root, [...seen, $ref]) : rest;
}

/** Each kind of value that the schema allows, with all its fixed values as one choice. */
export function shapesOf(schema: Schema, root: Schema): Shape[] {
  const all = membersOf(schema, root, []).flatMap(plainShapesOf);
  const options = all.flatMap((shape) => (shape.is === 'choice' ? shape.options : []));
  const others = new Map(all.filter(({ is }) => is !== 'choice').map((shape) => [JSON.stringify(shape), shape]));
  return options.length > 0 ? [{ is: 'choice', options }, ...others.values()] : [...others.values()];
}

function membersOf(given: Schema, root: Schema, outer: Schema[]): Schema[] {
  if (outer.includes(given)) return [];
  const schema = resolve(given, root);
  const members = schema.properties ? undefined : (schema.anyOf ?? schema.oneOf);
  return members?.flatMap((member) => membersOf(member, root, [...outer, given])) ?? [schema];
}

function plainShapesOf(schema: Schema): Shape[] {
  const { type, properties, required = [], items = {}, prefixItems } = schema;
  const fixed = 'const' in schema ? [schema.const] : schema.enum;
  if (fixed) return fixed.map((value) => (value === null ? { is: 'null' } : { is: 'choice', options: [value] }));
  return [type ?? (properties && 'object')].flat().map((is) => {
    if (is === 'boolean') return { is: 'choice', options: [true, false] };
    if (is === 'object') return properties ? { is, properties, required } : JSON_SHAPE;
    if (is === 'array') return prefixItems ? JSON_SHAPE : { is, items };
    return is === 'string' || is === 'number' || is === 'integer' || is === 'null' ? { is } : JSON_SHAPE;
  });
}

/** For a value that no schema describes. */
export function schemaOfValue(value: unknown): Schema {
  if (isTyped(value)) return isTypedJson(value) ? {} : { type: 'number' };
  if (!isRecord(value)) return { type: typeof value === 'object' ? undefined : typeof value };
  const properties = Object.fromEntries(Object.entries(value).map(([key, part]) => [key, schemaOfValue(part)]));
  return { type: 'object', properties, required: Object.keys(value) };
}

/** Whether that shape's control can show the value, hiding nothing. */
export function canShow(shape: Shape, value: unknown): boolean {
  switch (shape.is) {
    case 'json':
      return true;
    case 'null':
      return value === null;
    case 'string':
      return typeof value === 'string';
    case 'number':
    case 'integer':
      return typeof value === 'number' || (isTyped(value) && !isTypedJson(value));
    case 'choice':
      return shape.options.includes(value);
    case 'array':
      return Array.isArray(value);
    case 'object':
      return isRecord(value);
  }
}

/** Whether the value is of this member of a union, and not only of its type. */
export function isMember(shape: Shape, value: unknown): boolean {
  if (shape.is !== 'object' || !isRecord(value)) return canShow(shape, value);
  return (
    Object.keys(value).every((key) => Object.hasOwn(shape.properties, key)) &&
    shape.required.every((key) => Object.hasOwn(value, key)) &&
    tagsOf(shape).every(([key, tag]) => value[key] === tag)
  );
}

/** The keys with one fixed value, which tell the members of a union apart. */
export function tagsOf({ properties, required }: Extract<Shape, { is: 'object' }>): [string, unknown][] {
  return Object.entries(properties).flatMap(([key, schema]) => {
    const fixed = 'const' in schema ? [schema.const] : schema.enum;
    return fixed?.length === 1 && required.includes(key) ? [[key, fixed[0]]] : [];
  });
}

/** What a new value starts as. A number is left for the person to type. */
export function blankOf(shape: Shape, root: Schema, depth = 0): unknown {
  switch (shape.is) {
    case 'null':
      return null;
    case 'string':
      return '';
    case 'choice':
      return shape.options[0];
    case 'array':
      return [];
    case 'object':
      // A schema may require itself.
      if (depth > 5) return typed('json', '');
      return Object.fromEntries(shape.required.map((key) => [key, blankFor(shape.properties[key], root, depth + 1)]));
    default:
      return typed(shape.is, '');
  }
}

export function blankFor(schema: Schema | undefined, root: Schema, depth = 0): unknown {
  const shapes = shapesOf(schema ?? {}, root);
  return blankOf(shapes.find(({ is }) => is === 'null') ?? shapes[0] ?? JSON_SHAPE, root, depth);
}
