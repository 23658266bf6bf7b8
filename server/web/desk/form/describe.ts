import { tagsOf, type Schema, type Shape } from './shape';

const KINDS = {
  string: 'Text',
  number: 'A number',
  integer: 'A whole number',
  choice: 'A fixed value',
  array: 'A list',
  json: 'JSON',
  null: 'None',
};

export function describeValue(value: unknown): string {
  if (value === undefined) return 'Left out';
  if (value === null) return 'None';
  if (typeof value === 'boolean') return value ? 'Yes' : 'No';
  return typeof value === 'string' && value.trim() ? value : JSON.stringify(value);
}

/** Names a member of a union. */
export function describeShape(shape: Shape): string {
  if (shape.is !== 'object') return KINDS[shape.is];
  const tags = tagsOf(shape).map(([, tag]) => describeValue(tag));
  return tags.join(', ') || `With ${Object.keys(shape.properties).join(', ') || 'nothing'}`;
}

/** JSON Schema's keywords, as strict mode moves them into a description. */
const LIMITS: Record<string, (value: string) => string> = {
  minimum: (value) => `at least ${value}`,
  exclusiveMinimum: (value) => `above ${value}`,
  maximum: (value) => `at most ${value}`,
  exclusiveMaximum: (value) => `below ${value}`,
  multipleOf: (value) => `in steps of ${value}`,
  minLength: (value) => `${value} or more characters`,
  maxLength: (value) => `up to ${value} characters`,
  minItems: (value) => `${value} or more items`,
  maxItems: (value) => `up to ${value} items`,
};

/** A field's description, with its limits in words. */
export function hintOf({ description }: Schema): string | undefined {
  return description?.replaceAll(/(?<=\(|, )(\w+): (-?[\d.]+)(?=[,)])/g, (whole, keyword: string, value: string) =>
    Object.hasOwn(LIMITS, keyword) ? (LIMITS[keyword]?.(value) ?? whole) : whole,
  );
}
