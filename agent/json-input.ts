import type Anthropic from '@anthropic-ai/sdk';
import { customTool, invalidInput } from './custom-tool';
import { isRecord, type JsonSchema } from './json-schema';
import { Place } from './schema/place';
import { compileValidator } from './schema/validator';

type Input = Record<string, unknown>;

/** The definition and the parser of a tool that only a JSON Schema describes. Throws if the schema cannot be used. */
export function jsonInput(fields: Omit<Anthropic.Beta.BetaTool, 'input_schema'>, schema: JsonSchema) {
  const validator = compileValidator(schema, new Place(fields.name));
  const { definition, restore, unknownKeysIn } = customTool(fields, validator.schema);
  const parse = (raw: unknown) => {
    const input = restore(raw);
    const faults = isRecord(input) ? validator.faultsIn(input) : 'It must be an object.';
    if (faults !== undefined) throw invalidInput(fields.name, faults);
    return input as Input;
  };
  return { definition, parse, unknownKeysIn };
}
