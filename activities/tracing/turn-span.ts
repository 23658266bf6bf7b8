import type { Attributes, Span } from '@opentelemetry/api';
import type { Agent } from '../../agent';
import { endpointOf, PROVIDER_NAMES } from '../../agent/capabilities';
import type { Usage } from '../../contract/budgets';
import type { TurnEnding } from '../../contract/events';
import { usageOf } from '../../store/conversations/conversations';
import type { ConversationRow } from '../../store/schema';
import { contextUnder, CONVERSATION_ID, endSpan, startSpan } from '../../tracing/spans';
import { fromTraceparent, toTraceparent, type Traceparent } from '../../tracing/traceparent';
import type { Cause, OpenTurn } from './trace-state';

/*
 * A turn outlives processes, and a span that is open dies with its process. So the span is started for its id, which
 * goes into the store, and is then let go. Whichever worker ends the turn makes it again, under that id.
 */

const MOST_LINKS = 128;

/** The newest cause is the span's parent, and the others are its links. */
export function beginTurnSpan(
  row: ConversationRow,
  agent: Agent | undefined,
  causes: Cause[],
  since: number,
): OpenTurn | undefined {
  const { name: cause = 'resume', sender } = causes.at(-1) ?? {};
  const parent = sender ?? standInForSender(row, cause, since);
  if (!parent) return undefined;
  const model = agent && { provider: PROVIDER_NAMES[endpointOf(agent)], id: agent.model };
  const turn = { parent, cause, model, since, links: [], usageBefore: usageOf(row) };
  addLinks(turn, causes);

  const started = startTurnSpan(row, turn);
  const span = toTraceparent(started.spanContext());
  if (!span) return undefined;
  if (setSpanId(started, started.spanContext().spanId)) return { ...turn, span };
  endSpan(started);
  return { ...turn, span, hasEnded: true };
}

export function addLinks(turn: Pick<OpenTurn, 'parent' | 'links'>, causes: Cause[]): void {
  const links = new Set([
    ...turn.links,
    ...causes.flatMap(({ sender, origin }) => [sender ?? [], origin ?? []].flat()),
  ]);
  links.delete(turn.parent);
  turn.links = [...links].slice(-MOST_LINKS);
}

/** `ending` is absent if the turn was ended by a worker that makes no traces. */
export function endTurnSpan(row: ConversationRow, turn: OpenTurn, ending?: TurnEnding, status?: number): void {
  const id = fromTraceparent(turn.span)?.spanId;
  if (!id || turn.hasEnded) return;
  const span = startTurnSpan(row, turn);
  if (!span.isRecording()) return;
  setSpanId(span, id);
  if (ending) span.setAttributes({ 'holdline.turn.ending': ending, ...usageSince(turn.usageBefore, usageOf(row)) });
  endSpan(span, ending === 'error' ? String(status ?? '_OTHER') : undefined);
}

function startTurnSpan({ id, agent }: ConversationRow, turn: Omit<OpenTurn, 'span'>): Span {
  const attributes = {
    'gen_ai.operation.name': 'invoke_agent',
    'gen_ai.provider.name': turn.model?.provider,
    'gen_ai.request.model': turn.model?.id,
    'gen_ai.agent.name': agent,
    [CONVERSATION_ID]: id,
    'holdline.turn.cause': turn.cause,
  };
  const links = turn.links.flatMap((link) => fromTraceparent(link) ?? []).map((context) => ({ context }));
  return startSpan(`invoke_agent ${agent}`, { attributes, links, startTime: turn.since }, contextUnder(turn.parent));
}

/** The API has no way to choose an id. OpenTelemetry's own SDK lets it be set, and others may not. */
function setSpanId(span: Span, spanId: string): boolean {
  return span.spanContext() === span.spanContext() && Reflect.set(span.spanContext(), 'spanId', spanId);
}

/** The root of a trace that no traced client has started. It settles the sampling once, for every worker. */
function standInForSender({ id }: ConversationRow, cause: string, startTime: number): Traceparent | undefined {
  const span = startSpan(`holdline ${cause}`, { attributes: { [CONVERSATION_ID]: id }, startTime, root: true });
  endSpan(span);
  return toTraceparent(span.spanContext());
}

function usageSince(before: Usage, now: Usage): Attributes {
  const used = (kind: keyof Usage) => now[kind] - before[kind];
  return {
    'gen_ai.usage.input_tokens': used('inputTokens') + used('cacheReadTokens') + used('cacheWriteTokens'),
    'gen_ai.usage.output_tokens': used('outputTokens'),
    'gen_ai.usage.cache_read.input_tokens': used('cacheReadTokens'),
    'gen_ai.usage.cache_write.input_tokens': used('cacheWriteTokens'),
  };
}
