import type { JsonSchema } from '../../agent/json-schema';
import { contextOf, refuseIf, type Request } from './request';

// Written from the API's rules and not from agent/strict-schema.ts, so that each can catch the other out.
const KEYWORDS =
  'type description title properties required additionalProperties items minItems enum const default anyOf allOf $ref $defs definitions pattern format';
const FORMATS = 'date-time time date duration email hostname uri ipv4 ipv6 uuid';
const CUSTOM_FIELDS =
  'type name description input_schema strict cache_control defer_loading allowed_callers input_examples eager_input_streaming';
const has = (list: string, word: unknown) => list.split(' ').includes(word as string);

export function checkTools({ tools, messages }: Request): void {
  const names = tools.flatMap(({ name }) => name ?? []);
  refuseIf(new Set(names).size < names.length, 'tools: Tool names must be unique.');
  refuseIf(
    tools.length > 0 && tools.every((tool) => tool.defer_loading),
    'At least one tool must have defer_loading=false. All tools cannot be deferred.',
  );

  const totals = { strict: 0, optional: 0, unions: 0 };
  for (const [index, tool] of tools.entries()) {
    const refuse = (condition: unknown, why: string) =>
      refuseIf(condition, `tools.${index}.${tool.type ?? 'custom'}: ${why}`);
    refuse(tool.defer_loading && tool.cache_control, 'a deferred tool cannot have cache_control');
    refuse(tool.defer_loading && tool.type?.startsWith('tool_search'), 'the search tool cannot be deferred');
    refuse(tool.allowed_domains && tool.blocked_domains, 'use allowed_domains or blocked_domains, not both');
    if ((tool.type ?? 'custom') !== 'custom') continue;

    const root = tool.input_schema as JsonSchema | undefined;
    refuse(!Object.keys(tool).every((key) => has(CUSTOM_FIELDS, key)), 'Extra inputs are not permitted');
    refuse(root?.type !== 'object', "input_schema.type: Input should be 'object'");
    if (!root || !tool.strict) continue;

    totals.strict++;
    const visit = (schema: JsonSchema, refs: string[]): void => {
      const { type, properties = {}, required = [], anyOf = [], allOf = [], items, $ref, pattern, format } = schema;
      const unsupported = Object.keys(schema).filter((keyword) => !has(KEYWORDS, keyword));
      refuse(
        unsupported.length > 0,
        `For '${String(type)}' type, properties ${unsupported.sort().join(', ')} are not supported`,
      );
      refuse(type === 'object' && schema.additionalProperties !== false, "'additionalProperties' must be false");
      refuse(Number(schema.minItems) > 1, "'minItems' values other than 0 or 1 are not supported");
      refuse(format && !has(FORMATS, format), `format '${String(format)}' is not supported`);
      refuse(typeof pattern === 'string' && /\(\?<?[=!]|\\[1-9bB]/.test(pattern), 'the pattern is not supported');
      refuse(schema.anyOf && (type ?? schema.properties), "'anyOf' cannot stand beside 'type' or 'properties'");
      refuse(
        allOf.length > 1 && allOf.some((one) => one.$ref ?? one.anyOf ?? one.allOf),
        "this 'allOf' is not supported",
      );
      totals.optional += Object.keys(properties).filter((key) => !required.includes(key)).length;
      if (schema.anyOf ?? Array.isArray(type)) totals.unions++;
      if ($ref) {
        refuse(!$ref.startsWith('#') || refs.includes($ref), 'external and recursive references are not supported');
        visit(root.$defs?.[$ref.split('/').at(-1) ?? ''] ?? {}, [...refs, $ref]);
      }
      for (const part of [...Object.values(properties), ...anyOf, ...allOf, ...(items ? [items] : [])])
        visit(part, refs);
    };
    visit(root, ['#']);
  }
  refuseIf(
    totals.strict > 20 || totals.optional > 24 || totals.unions > 16,
    'The compiled grammar is too large, which would cause performance issues.',
  );

  for (const { block } of contextOf(messages)) {
    const found = block.content as { tool_references?: { tool_name: string }[] } | undefined;
    for (const { tool_name } of found?.tool_references ?? []) {
      refuseIf(!names.includes(tool_name), `Tool reference '${tool_name}' not found in available tools`);
    }
  }
}
