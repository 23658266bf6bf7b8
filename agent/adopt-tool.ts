import type Anthropic from '@anthropic-ai/sdk';
import type { BetaRunnableTool } from '@anthropic-ai/sdk/lib/tools/BetaRunnableTool';
import { z } from 'zod';
import { customTool, invalidInput } from './custom-tool';
import { DefinitionError } from './definition-error';
import { awaitable } from './foreign-value';
import type { JsonSchema } from './json-schema';
import { Place } from './schema/place';
import { compileValidator, type Validator } from './schema/validator';
import { makeTool, type Rules, type Tool, type ToolContext } from './tool';
import { toolContent } from './tool-content';

/**
 * Takes over a tool that was written for the SDK's tool runner, such as one from `betaZodTool`.
 * Its `run` finds the principal and the idempotency key in its second argument.
 */
export function adoptTool<Input>(runnable: BetaRunnableTool<Input>, rules: Rules<Input>): Tool {
  const { run, parse, close, ...declared } = runnable as Partial<typeof runnable>;
  if (!run || !parse)
    throw new DefinitionError("adoptTool takes a tool for the SDK's tool runner, with run and parse.");
  const { name } = runnable;

  const ownParse = (input: unknown) => {
    try {
      return parse(input);
    } catch (error) {
      throw invalidInput(name, error instanceof z.ZodError ? error : (error as Error).message);
    }
  };

  return makeTool(
    'input_schema' in declared
      ? withSchema(declared as Anthropic.Beta.BetaTool, ownParse)
      : { name, definition: declared as Tool['definition'], parse: ownParse },
    {
      ...rules,
      async run(input: Input, context: ToolContext) {
        const toolUse = { type: 'tool_use', id: context.toolUseId, name, input } as const;
        const result = await awaitable(
          // eslint-disable-next-line @typescript-eslint/no-deprecated -- older tools read it
          run(input, { ...context, toolUse, toolUseBlock: toolUse, signal: context.abortSignal }),
        );
        return Array.isArray(result) ? toolContent(result) : result;
      },
    },
  );
}

function withSchema(declared: Anthropic.Beta.BetaTool, ownParse: Tool['parse']) {
  const { name } = declared;
  const schema = declared.input_schema as JsonSchema;
  const { definition, restore, isRewritten, unknownKeysIn } = customTool(declared, schema);
  let validator: Promise<Validator | undefined> | undefined;

  async function validate(input: unknown) {
    // A schema that cannot be compiled leaves the tool with the checks that it came with.
    validator ??= compileValidator(schema, new Place(name)).catch(() => undefined);
    const faults = (await validator)?.faultsIn(input);
    if (faults !== undefined) throw invalidInput(name, faults);
    return input;
  }

  function parse(raw: unknown) {
    const input = restore(raw);
    const parsed = ownParse(input);
    // The `parse` of a `betaTool` hands back whatever it gets, so nothing else would hold the rules that we reworded.
    return isRewritten && parsed === input ? validate(input) : parsed;
  }
  return { name, definition, parse, unknownKeysIn };
}
