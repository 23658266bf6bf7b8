import type Anthropic from '@anthropic-ai/sdk';
import { DefinitionError } from './definition-error';
import type { JsonSchema } from './json-schema';

const isUnion = (schema: JsonSchema) => schema.anyOf !== undefined || Array.isArray(schema.type);
const optionalKeys = ({ properties = {}, required = [] }: JsonSchema) =>
  Object.keys(properties).filter((key) => !required.includes(key));

/** What one request may hold, over all its strict tools. */
const STRICT_LIMITS = [
  { what: 'strict tools', most: 20, count: () => 1 },
  { what: 'optional parameters', most: 24, count: (schema: JsonSchema) => parts(schema).flatMap(optionalKeys).length },
  { what: 'union parameters', most: 16, count: (schema: JsonSchema) => parts(schema).filter(isUnion).length },
];

/** Checks the rules that no tool can break alone. */
export function checkToolSet(agent: string, definitions: Anthropic.Beta.BetaToolUnion[]): void {
  const names = definitions.flatMap((definition) => ('name' in definition ? [definition.name] : []));
  const repeated = names.find((name, index) => names.indexOf(name) !== index);
  if (repeated) {
    throw new DefinitionError(`Agent "${agent}" has two tools named "${repeated}". Rename or remove one.`);
  }

  for (const { what, most, count } of STRICT_LIMITS) {
    let total = 0;
    for (const definition of definitions) {
      if (!('input_schema' in definition) || !definition.strict) continue;
      total += count(definition.input_schema as JsonSchema);
      if (total > most) {
        throw new DefinitionError(
          `Tool "${definition.name}" takes agent "${agent}" past strict mode's limit of ${most} ${what}. Set strict: false on this tool or another.`,
        );
      }
    }
  }
}

function parts(schema: JsonSchema): JsonSchema[] {
  const { properties = {}, anyOf = [], items } = schema;
  return [schema, ...[...Object.values(properties), ...anyOf, ...(items ? [items] : [])].flatMap(parts)];
}
