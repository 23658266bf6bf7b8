import { z } from 'zod';
import { DefinitionError, parseOptions } from './definition-error';
import type { JsonSchema } from './json-schema';
import { matchEnumCase } from './match-enum-case';
import { name as toolName } from './option-schemas';
import { toStrictSchema } from './strict-schema';
import { makeTool, type Rules, type Tool, type ToolContext } from './tool';
import { ToolError } from './tool-error';

export type ToolOptions<Schema extends z.ZodType> = Rules<z.output<Schema>> & {
  name: string;
  description: string;
  /** A zod object. Every input is validated against it, whatever Claude was told. */
  input: Schema;
  /** Makes Claude keep to the schema. Default: true. */
  strict?: boolean;
  /** Claude reads a returned string as it is, nothing as "ok", and anything else as JSON. */
  run: (input: z.output<Schema>, context: ToolContext) => unknown;
};

const declarationSchema = z.object({
  name: toolName,
  description: z.string().regex(/\S/, 'say what the tool does and when to use it'),
  input: z.instanceof(z.ZodType, { error: 'use a zod 4 schema, such as z.object({})' }),
  strict: z.boolean().optional(),
});

export function defineTool<Schema extends z.ZodType>(options: ToolOptions<Schema>): Tool {
  const { name, description, input, strict = true, ...rules } = options;
  parseOptions(`Tool "${name}"`, declarationSchema, options);
  const schema = toJsonSchema(name, input);

  const parse = async (raw: unknown) => {
    const parsed = await input.safeParseAsync(matchEnumCase(raw, schema));
    if (parsed.success) return parsed.data;
    throw new ToolError(`Invalid input. Correct it and call ${name} again.\n${z.prettifyError(parsed.error)}`);
  };
  const input_schema = { ...(strict ? toStrictSchema(name, schema) : schema), type: 'object' as const };
  return makeTool({ name, definition: { name, description, input_schema, ...(strict && { strict }) }, parse }, rules);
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
  const { $schema, ...rest } = schema;
  return rest as JsonSchema;
}
