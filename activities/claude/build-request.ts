import type Anthropic from '@anthropic-ai/sdk';
import { MIN_COMPACTION_TOKENS, type Agent } from '../../agent/define-agent';
import type { Cut, Transcript } from '../../contract/transcript';
import { messagesOf, type ClaudeContext } from './context';
import { withUniqueCallIds } from './repair-call-ids';

export type Request = Anthropic.Beta.Messages.MessageCreateParams;

const DEFAULT_MAX_TOKENS = 8_192;
/** Every current model can write this much. */
const RAISED_MAX_TOKENS = 64_000;
/** A trigger that is never reached. The edit itself has to stay while the context holds a summary. */
const NEVER = 1_000_000;
const CONTAINER_MARGIN_MS = 60_000;

export function buildRequest(agent: Agent, context: ClaudeContext, { container }: Transcript, cuts: Cut[]): Request {
  const {
    max_tokens = DEFAULT_MAX_TOKENS,
    cache_control = { type: 'ephemeral' },
    tool_choice,
    betas = [],
    ...options
  } = agent.request;
  const { system, tools } = context.root;
  const doublings = cuts.filter((cut) => cut === 'max_tokens').length;
  const trigger = compactionTrigger(agent, context, cuts);
  const allBetas = trigger ? [...new Set([...betas, 'compact-2026-01-12'])] : betas;

  return {
    ...options,
    model: agent.model,
    max_tokens: Math.max(max_tokens, Math.min(max_tokens * 2 ** doublings, RAISED_MAX_TOKENS)),
    ...(tools.length > 0 && { tools, tool_choice }),
    // The marker on the prompt lets conversations share a cache. The one on the request follows the transcript.
    system: [{ type: 'text', text: system, ...(cache_control && { cache_control }) }],
    ...(cache_control && { cache_control }),
    ...(allBetas.length > 0 && { betas: allBetas }),
    ...(trigger && {
      context_management: { edits: [{ type: 'compact_20260112', trigger: { type: 'input_tokens', value: trigger } }] },
    }),
    ...(container && Date.parse(container.expiresAt) > Date.now() + CONTAINER_MARGIN_MS && { container: container.id }),
    messages: withUniqueCallIds(messagesOf(context)),
  };
}

/** Not while a call is open: a summary would swallow it, and its result would then answer nothing. */
export function canCompact({ compactAtTokens }: Agent, { hasOpenCall }: ClaudeContext): boolean {
  return compactAtTokens !== false && !hasOpenCall;
}

function compactionTrigger(agent: Agent, context: ClaudeContext, cuts: Cut[]): number | undefined {
  const { compactAtTokens } = agent;
  if (!compactAtTokens) return context.hasSummary ? NEVER : undefined;
  if (!canCompact(agent, context)) return NEVER;
  return cuts.includes('model_context_window_exceeded') ? MIN_COMPACTION_TOKENS : compactAtTokens;
}
