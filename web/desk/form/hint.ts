import type { Schema } from './shape';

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
