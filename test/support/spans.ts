import { context, propagation, trace } from '@opentelemetry/api';
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-node';

/** Gives each test a registered provider, which keeps its spans. */
export function useProvider() {
  let exporter;
  const unregister = () => [trace, context, propagation].forEach((api) => api.disable());
  function register(...otherProcessors) {
    unregister();
    exporter = new InMemorySpanExporter();
    new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter), ...otherProcessors] }).register();
  }
  beforeEach(() => register());
  afterEach(unregister);
  return { register, unregister, spans: () => exporter.getFinishedSpans() };
}

export const idOf = (span) => span.spanContext().spanId;
export const traceOf = (span) => span.spanContext().traceId;
export const tracesIn = (spans) => [...new Set(spans.map(traceOf))];
export const named = (spans, wanted) => spans.filter(({ name }) => name === wanted);
export const linksOf = (span) => span.links.map(({ context }) => context.spanId);

/** The names from the root down to this span. `?` stands for a parent that was not exported. */
export function pathTo(spans, span) {
  const { parentSpanContext: above, name } = span;
  if (!above) return name;
  const parent = spans.find((one) => idOf(one) === above.spanId && traceOf(one) === traceOf(span));
  return `${parent ? pathTo(spans, parent) : '?'} > ${name}`;
}

export const pathsTo = (spans, name) => named(spans, name).map((span) => pathTo(spans, span));
