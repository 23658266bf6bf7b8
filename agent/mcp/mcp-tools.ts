import { z } from 'zod';
import { customDefinition, invalidInput } from '../custom-definition';
import { DefinitionError, parseOptions } from '../definition-error';
import type { JsonSchema } from '../json-schema';
import { matchEnumCase } from '../match-enum-case';
import { makeTool, MAX_TIMEOUT, parseRules, type Rules, type Tool, type ToolContext, type ToolSource } from '../tool';
import { McpConnection, type McpServer } from './connection';
import { fromMcpResult } from './result';

type Input = Record<string, unknown>;

export interface McpOptions {
  server: McpServer;
  /** By the server's names. A tool that is not listed is an `at-most-once` write that staff approve. */
  tools?: Record<string, Rules<Input> & { strict?: boolean }>;
  /** Offers Claude only the tools listed in `tools`. */
  onlyListed?: boolean;
  /** Goes before each name, to keep two servers' tools apart. */
  prefix?: string;
  deferLoading?: boolean;
}

// What a server says about its own tools, such as readOnlyHint, is not trusted.
const UNCLASSIFIED = { effect: 'at-most-once', approval: { from: 'staff' } } as const;

const strings = z.record(z.string(), z.string()).optional();
const optionsSchema = z.strictObject({
  server: z.union(
    [
      z.strictObject({
        command: z.string().min(1),
        args: z.array(z.string()).optional(),
        env: strings,
        cwd: z.string().optional(),
      }),
      z.strictObject({ url: z.url({ protocol: /^https?$/ }), headers: strings }),
    ],
    'use { command, args } or { url, headers }',
  ),
  tools: z.record(z.string(), z.looseObject({})).optional(),
  onlyListed: z.boolean().optional(),
  prefix: z
    .string()
    .regex(/^[\w-]{0,64}$/)
    .optional(),
  deferLoading: z.boolean().optional(),
});

/** The tools of an MCP server. Each worker connects and lists them when it starts. */
export function mcpTools(options: McpOptions): ToolSource {
  parseOptions('An MCP source', optionsSchema, options);
  const { server, tools = {} } = options;
  for (const [name, { strict, ...rules }] of Object.entries(tools))
    parseRules(name, { ...rules, run: () => undefined });
  const label = `MCP server "${'url' in server ? new URL(server.url).host : server.command}"`;

  return {
    async open() {
      const connection = new McpConnection(server);
      try {
        return { tools: await listTools(connection, options), close: () => connection.close() };
      } catch (cause) {
        await connection.close();
        throw new DefinitionError(`The tools of ${label} could not be loaded: ${(cause as Error).message}`, { cause });
      }
    },
  };
}

async function listTools(connection: McpConnection, options: McpOptions): Promise<Tool[]> {
  const { onlyListed, prefix = '', deferLoading } = options;
  const classified = new Map(Object.entries(options.tools ?? {}));
  const { AjvJsonSchemaValidator } = await import('@modelcontextprotocol/client/validators/ajv');

  const validator = new AjvJsonSchemaValidator();

  const { tools: offered } = await (await connection.client()).listTools();
  const names = offered.map(({ name }) => name);
  const missing = [...classified.keys()].find((name) => !names.includes(name));
  if (missing) throw new Error(`it has no tool "${missing}". It has ${names.join(', ')}.`);

  return offered
    .filter(({ name }) => !onlyListed || classified.has(name))
    .map(({ name: remoteName, description, inputSchema }) => {
      const name = `${prefix}${remoteName}`.replace(/[^\w-]/g, '_').slice(0, 128);
      const { strict, ...rules } = { strict: false, ...(classified.get(remoteName) ?? UNCLASSIFIED) };
      const schema = inputSchema as JsonSchema;
      const validate = validator.getValidator<Input>(inputSchema as object);

      const parse = async (raw: unknown) => {
        const checked = validate(matchEnumCase(raw, schema));
        if (!checked.valid) throw invalidInput(name, checked.errorMessage);
        await connection.ensureAlive();
        return checked.data;
      };
      const run = async (input: Input, { abortSignal, idempotencyKey }: ToolContext) => {
        const params = { name: remoteName, arguments: input, _meta: { 'holdline/idempotencyKey': idempotencyKey } };
        const client = await connection.client();
        return fromMcpResult(
          (await client.callTool(params, { signal: abortSignal, timeout: MAX_TIMEOUT })) as Parameters<
            typeof fromMcpResult
          >[0],
        );
      };
      const definition = customDefinition({ name, description, strict, defer_loading: deferLoading }, schema);
      return makeTool({ name, definition, parse }, { ...rules, run });
    });
}
