import { SpanStatusCode, trace } from '@opentelemetry/api';

/** Runs `work` in a span. Without an OpenTelemetry provider, that does nothing. */
export function traced<T>(name: string, conversationId: string, work: () => Promise<T>): Promise<T> {
  const attributes = { 'gen_ai.conversation.id': conversationId };
  return trace.getTracer('holdline').startActiveSpan(`holdline ${name}`, { attributes }, async (span) => {
    try {
      return await work();
    } catch (error) {
      // Its message could quote a customer.
      span.setStatus({ code: SpanStatusCode.ERROR });
      throw error;
    } finally {
      span.end();
    }
  });
}
