import { z } from 'zod';
import { customDefinition, invalidInput } from './custom-definition';
import { DefinitionError, parseOptions } from './definition-error';
import type { JsonSchema } from './json-schema';
import { matchEnumCase } from './match-enum-case';
import { name as toolName } from './option-schemas';

import { makeTool, type Rules, type Tool, type ToolContext } from './tool';

export type ToolOptions<Schema extends z.ZodType> = Rules<z.output<Schema>> & {
  name: string;
  description: string;
  /** A zod object. Every input is validated against it, whatever Claude was told. */
  input: Schema;
  /** Makes Claude keep to the schema. Default: true, unless the tool is deferred. */
  strict?: boolean;
  /** Hides the tool until Claude finds it with a tool search tool. */
  deferLoading?: boolean;
  /** Claude reads a returned string as it is, nothing as "ok", and anything else as JSON. */
  run: (input: z.output<Schema>, context: ToolContext) => unknown;
};

const declarationSchema = z.object({
  name: toolName,
  description: z.string().regex(/\S/, 'say what the tool does and when to use it'),
  input: z.instanceof(z.ZodType, { error: 'use a zod 4 schema, such as z.object({})' }),
  strict: z.boolean().optional(),
  deferLoading: z.boolean().optional(),
});

export function defineTool<Schema extends z.ZodType>(options: ToolOptions<Schema>): Tool {
  const { name, description, input, deferLoading, strict = !deferLoading, ...rules } = options;
  parseOptions(`Tool "${name}"`, declarationSchema, options);
  const schema = toJsonSchema(name, input);

  const parse = async (raw: unknown) => {
    const parsed = await input.safeParseAsync(matchEnumCase(raw, schema));
    if (parsed.success) return parsed.data;
    throw invalidInput(name, z.prettifyError(parsed.error));
  };
  const definition = customDefinition({ name, description, strict, defer_loading: deferLoading }, schema);
  return makeTool({ name, definition, parse }, rules);
}

function toJsonSchema(tool: string, input: z.ZodType): JsonSchema {
  let schema;
  try {
    // A root with an id would be emitted as a reference to itself, and Claude wants an object there.
    schema = z.toJSONSchema(input.meta({ ...input.meta(), id: undefined }), { io: 'input' });
  } catch (cause) {
    throw new DefinitionError(
      `Tool "${tool}" has an input that JSON cannot carry (${(cause as Error).message}). Take a string, number or object, and convert it with .transform().`,
    );
  }
  if (schema.type !== 'object') {
    throw new DefinitionError(`Tool "${tool}" must take an object. Wrap its input in z.object({ … }).`);
  }
  return schema as JsonSchema;
}
