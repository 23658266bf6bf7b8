import {
  context,
  diag,
  INVALID_SPAN_CONTEXT,
  ROOT_CONTEXT,
  SpanStatusCode,
  trace,
  type Context,
  type Span,
  type SpanOptions,
} from '@opentelemetry/api';
import { isTracing } from './provider';
import { fromTraceparent, type Traceparent } from './traceparent';

export const CONVERSATION_ID = 'gen_ai.conversation.id';

/** The context for children of that span, or for a new trace. */
export function contextUnder(parent: Traceparent | undefined): Context {
  const span = fromTraceparent(parent);
  return span ? trace.setSpanContext(ROOT_CONTEXT, span) : ROOT_CONTEXT;
}

/** Neither this nor `endSpan` throws, so a faulty sampler or processor cannot fail a write that has happened. */
export function startSpan(name: string, options: SpanOptions, parent = context.active()): Span {
  try {
    return trace.getTracer('holdline').startSpan(name, options, parent);
  } catch (error) {
    diag.error(`Span "${name}" could not be started`, error);
    return trace.wrapSpanContext(trace.getSpanContext(parent) ?? INVALID_SPAN_CONTEXT);
  }
}

/** A failure is told by its type alone, since its message could quote a customer. */
export function endSpan(span: Span, errorType?: string): void {
  if (!span.isRecording()) return;
  try {
    if (errorType) span.setAttribute('error.type', errorType).setStatus({ code: SpanStatusCode.ERROR });
    span.end();
  } catch (error) {
    diag.error('A span could not be ended', error);
  }
}

/** Runs `work` in a child of the active span. */
export async function inSpan<T>(name: string, options: SpanOptions, work: (span?: Span) => T | Promise<T>): Promise<T> {
  if (!isTracing()) return work();
  const span = startSpan(name, options);
  try {
    return await context.with(trace.setSpan(context.active(), span), () => work(span));
  } catch (error) {
    endSpan(span, errorTypeOf(error));
    throw error;
  } finally {
    endSpan(span);
  }
}

/** The name of its class. Users' code can throw anything, even what cannot be read. */
export function errorTypeOf(error: unknown): string {
  try {
    return (typeof error === 'object' && error?.constructor.name) || '_OTHER';
  } catch {
    return '_OTHER';
  }
}
