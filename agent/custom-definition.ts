import type Anthropic from '@anthropic-ai/sdk';
import type { JsonSchema } from './json-schema';
import { toStrictSchema } from './strict-schema';
import { ToolError } from './tool-error';

/** What Claude is sent for a tool that has a schema of its own. */
export function customDefinition(
  { strict, defer_loading, ...fields }: Omit<Anthropic.Beta.BetaTool, 'input_schema'>,
  { $schema, ...schema }: JsonSchema,
): Anthropic.Beta.BetaTool {
  return {
    ...fields,
    input_schema: { ...(strict ? toStrictSchema(fields.name, schema) : schema), type: 'object' },
    ...(strict && { strict }),
    ...(defer_loading && { defer_loading }),
  };
}

export function invalidInput(tool: string, faults: string): ToolError {
  return new ToolError(`Invalid input. Correct it and call ${tool} again.\n${faults}`);
}
