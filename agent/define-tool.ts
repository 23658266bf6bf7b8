import { z } from 'zod';
import { customTool, invalidInput } from './custom-tool';
import { parseOptions } from './definition-error';
import { name as toolName } from './option-schemas';
import { fromZod, USE_ZOD_4 } from './schema/from-zod';
import { makeTool, type Rules, type Tool, type ToolContext } from './tool';

/** `z.ZodType` matches only our own version of zod 4, and the second form any other. */
export type ZodSchema = z.ZodType | { _zod: { output: unknown }; safeParseAsync: unknown; meta: unknown };

export type ToolOptions<Schema extends ZodSchema> = Rules<z.output<Schema>> & {
  name: string;
  description: string;
  /** A zod object, or a union of them. Every input is validated against it, whatever Claude was told. */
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
  input: z.instanceof(z.ZodType, { error: USE_ZOD_4 }),
  strict: z.boolean().optional(),
  deferLoading: z.boolean().optional(),
});

export function defineTool<Schema extends ZodSchema>(options: ToolOptions<Schema>): Tool {
  const { name, description, input: _, deferLoading, strict = !deferLoading, ...rules } = options;
  const { input } = parseOptions(`Tool "${name}"`, declarationSchema, options);
  const fields = { name, description, strict, defer_loading: deferLoading };
  const { definition, restore, unknownKeysIn } = customTool(fields, fromZod(name, input));

  const parse = async (raw: unknown) => {
    const parsed = await input.safeParseAsync(restore(raw));
    if (parsed.success) return parsed.data;
    throw invalidInput(name, parsed.error);
  };
  return makeTool({ name, definition, parse, unknownKeysIn }, rules);
}
