import { checkPairing } from './check-pairing';
import { checkTools } from './check-tools';
import { blocksOf, compactionEdit, inputTokens, refuseIf, type Block, type Request } from './request';
import { checkSignatures } from './signatures';

export const TOO_LONG = 'prompt is too long';

const ADAPTIVE_ONLY = /(opus|sonnet)-5-[5-9]|(fable|mythos)-5-[1-9]/;

/** Throws the 400 that the real API would give. Where its behaviour is not published, a comment says "invented". */
export function checkRequest(request: Request, betas: string[], contextWindow?: number): void {
  checkOptions(request, betas);
  checkLength(request, contextWindow);
  checkTools(request);
  checkContent(request);
  checkPairing(request);
  checkSignatures(request);
  checkCacheMarkers(request);
}

function checkOptions(request: Request, betas: string[]): void {
  const { model, tool_choice, thinking, messages } = request;
  if (ADAPTIVE_ONLY.test(model)) {
    refuseIf(
      tool_choice && ['any', 'tool'].includes(tool_choice.type),
      'tool_choice: type "tool" and "any" are not supported for this model.',
    );
    refuseIf(
      thinking && thinking.type !== 'adaptive' && !(thinking.type === 'between_tools' && model.endsWith('sonnet-5-5')),
      `"thinking.type.${String(thinking?.type)}" is not supported for this model.`,
    );
  }

  // Invented: the wording of these three.
  const edit = compactionEdit(request);
  refuseIf(edit && !betas.includes('compact-2026-01-12'), 'context_management: Extra inputs are not permitted');
  refuseIf((edit?.trigger?.value ?? Infinity) < 50_000, 'context_management: the trigger must be at least 50000');
  refuseIf(
    !edit && blocksOf(messages).some(({ block }) => block.type === 'compaction'),
    '`compaction` blocks require a `compact_20260112` strategy in `context_management.edits`.',
  );
}

function checkLength(request: Request, most = /-4-5/.test(request.model) ? 200_000 : 1_000_000): void {
  const tokens = inputTokens(request);
  refuseIf(tokens > most, `${TOO_LONG}: ${tokens} tokens > ${most} maximum`);
}

function checkContent({ system, messages }: Request): void {
  for (const [index, { role, content }] of messages.entries()) {
    const next = messages[index + 1];
    refuseIf(
      content.length === 0 && (next ?? role !== 'assistant'),
      `messages.${index}: all messages must have non-empty content except for the optional final assistant message`,
    );
    if (role !== 'system') continue;
    refuseIf(messages[index - 1]?.role !== 'user', `messages.${index}: role 'system' must follow a 'user' message`);
    refuseIf(
      next && next.role !== 'assistant',
      `messages.${index}: role 'system' must precede an 'assistant' message or end the array`,
    );
  }

  const withInner = (block: Block): Block[] =>
    block.type === 'tool_result' && Array.isArray(block.content) ? (block.content as Block[]) : [block];
  for (const { type, text } of [...system, ...messages.flatMap(({ content }) => content.flatMap(withInner))]) {
    if (type !== 'text') continue;
    refuseIf(!text, 'messages: text content blocks must be non-empty');
    refuseIf(!text?.trim(), 'messages: text content blocks must contain non-whitespace text');
  }

  // Invented: a paused reply is told from a prefill by its server tool blocks or its summary.
  const last = messages.at(-1);
  refuseIf(
    last?.role === 'assistant' &&
      !last.content.some(({ type }) => /^server_tool_use|_tool_result|compaction/.test(type)),
    'This model does not support assistant message prefill. The conversation must end with a user message.',
  );
}

function checkCacheMarkers(request: Request): void {
  const inOrder = [...request.tools, ...request.system, ...request.messages.flatMap(({ content }) => content), request];
  const lifetimes = inOrder.flatMap(({ cache_control }) => (cache_control ? [cache_control.ttl ?? '5m'] : []));
  refuseIf(
    lifetimes.length > 4,
    `A maximum of 4 blocks with cache_control may be provided. Found ${lifetimes.length}.`,
  );
  refuseIf(
    /5m.*1h/.test(lifetimes.join()),
    "cache_control.ttl: a ttl='1h' cache_control block must not come after a ttl='5m' cache_control block.",
  );
}
