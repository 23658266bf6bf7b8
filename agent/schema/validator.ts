import type * as Ajv from '@modelcontextprotocol/client/validators/ajv';
import type { JsonSchema } from '../json-schema';
import type { Place } from './place';
import { toJson } from './to-json';
import { upgradeSchema } from './upgrade';

export interface Validator {
  /** The given schema, or its upgrade if it could not be compiled as it was. */
  schema: JsonSchema;
  /** What is wrong with an input, if anything is. */
  faultsIn: (input: unknown) => string | undefined;
}

export function compileValidator(given: JsonSchema, place: Place): Validator {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- it is slow to load, and most agents never need it
  const { AjvJsonSchemaValidator } = require('@modelcontextprotocol/client/validators/ajv') as typeof Ajv;

  function compile(schema: JsonSchema): Validator {
    // A shared validator would take two schemas with one `$id` for the same.
    // `$async` would make it answer with a promise, which passes for "valid".
    const validate = new AjvJsonSchemaValidator().getValidator({ ...schema, $async: false } as object);
    return { schema, faultsIn: (input) => validate(input).errorMessage };
  }

  try {
    return compile(given);
  } catch {
    const upgraded = upgradeSchema(toJson(given, place), place);
    try {
      return compile(upgraded);
    } catch (cause) {
      throw place.refuse('a schema', `which cannot be compiled (${(cause as Error).message})`, 'Correct the schema');
    }
  }
}
