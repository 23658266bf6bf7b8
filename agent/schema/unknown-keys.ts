import { isRecord, type JsonSchema } from '../json-schema';
import { branchesOf, branchesOfItem, branchesOfKey, hasTagsOf } from './branches';
import { subschemasOf } from './keywords';

export type Path = (string | number)[];

/** The keys, at any depth, that a validator would let pass and the tool would then ignore. */
export function unknownKeys(input: unknown, root: JsonSchema): Path[] {
  function search(value: unknown, schemas: JsonSchema[], path: Path): Path[] {
    if (Array.isArray(value))
      return value.flatMap((item, index) => search(item, branchesOfItem(schemas, index, root), [...path, index]));
    if (!isRecord(value)) return [];
    const chosen = schemas
      .filter((schema) => hasTagsOf(schema, value))
      .flatMap((schema) => [schema, ...subschemasOf(schema, ['then', 'else', 'dependentSchemas'])]);
    return Object.entries(value).flatMap(([key, item]) =>
      isKnown(key, chosen) ? search(item, branchesOfKey(chosen, key, root), [...path, key]) : [[...path, key]],
    );
  }

  return search(input, branchesOf(root, root), []);
}

/** An object that lists no keys, or says that it takes others, knows them all. */
function isKnown(key: string, schemas: JsonSchema[]): boolean {
  const listed = schemas.flatMap(({ properties }) => properties ?? []);
  const isOpen = schemas.some((one) => one.additionalProperties || one.patternProperties || one.unevaluatedProperties);
  return isOpen || listed.length === 0 || listed.some((properties) => Object.hasOwn(properties, key));
}
