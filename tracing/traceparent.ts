import { createTraceState, isSpanContextValid, type SpanContext } from '@opentelemetry/api';

/** A span as the store keeps it: W3C's `traceparent`, and after a space its `tracestate`, if it has one. */
export type Traceparent = string;

const FORM = /^00-(\w{32})-(\w{16})-([\da-f]{2})(?: (.+))?$/;

export function toTraceparent(span: SpanContext): Traceparent | undefined {
  if (!isSpanContextValid(span)) return undefined;
  const flags = span.traceFlags.toString(16).padStart(2, '0');
  return `00-${span.traceId}-${span.spanId}-${flags} ${span.traceState?.serialize() ?? ''}`.trim();
}

/** Gives nothing for one that is malformed. */
export function fromTraceparent(text: Traceparent | undefined): SpanContext | undefined {
  const [, traceId = '', spanId = '', flags = '', state] = FORM.exec(text ?? '') ?? [];
  const span = { traceId, spanId, traceFlags: parseInt(flags, 16), isRemote: true };
  return isSpanContextValid(span) ? { ...span, ...(state && { traceState: createTraceState(state) }) } : undefined;
}
