import { followPointer, isRecord, type JsonSchema } from '../json-schema';

/** A schema, with all that it refers to or combines for the same value. */
export function branchesOf(given: unknown, root: JsonSchema, refs: string[] = []): JsonSchema[] {
  if (!isRecord(given)) return [];
  const schema: JsonSchema = given;
  const { $ref } = schema;
  if ($ref) return refs.includes($ref) ? [] : branchesOf(followPointer($ref, root), root, [...refs, $ref]);
  const members = schema.anyOf ?? schema.oneOf ?? schema.allOf ?? [];
  return [schema, ...members.flatMap((member) => branchesOf(member, root, refs))];
}

export function branchesOfItem(lists: JsonSchema[], index: number, root: JsonSchema): JsonSchema[] {
  return lists.flatMap((list) => branchesOf(list.prefixItems?.[index] ?? list.items, root));
}

export function branchesOfKey(objects: JsonSchema[], key: string, root: JsonSchema): JsonSchema[] {
  return objects.flatMap((one) => branchesOf(one.properties?.[key] ?? one.additionalProperties, root));
}

/** Picks the member of a tagged union that the value claims to be. */
export function hasTagsOf(schema: JsonSchema, value: Record<string, unknown>): boolean {
  return Object.entries(schema.properties ?? {}).every(
    ([key, { const: tag }]) => typeof tag !== 'string' || !(key in value) || sameLetters(tag, value[key]),
  );
}

export function sameLetters(a: unknown, b: unknown): boolean {
  return typeof a === 'string' && typeof b === 'string' && a.toLowerCase() === b.toLowerCase();
}
