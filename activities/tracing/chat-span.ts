import type { Middleware } from '@anthropic-ai/sdk';
import { trace } from '@opentelemetry/api';

/**
 * Anthropic's SDK makes the span of a request, and names it after its own method. This gives it the name that the
 * conventions ask for. A second span would have backends count each request twice.
 */
export function namingChatSpan(agent: string, model: string): Middleware {
  return (request, next) => {
    const span = trace.getActiveSpan();
    // The client's own middleware may have started another.
    if (span && 'name' in span && span.name === 'anthropic.messages.create')
      span.updateName(`chat ${model}`).setAttribute('gen_ai.agent.name', agent);
    return next(request);
  };
}
