import { appendFileSync } from 'node:fs';
import { BatchSpanProcessor, NodeTracerProvider, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-node';

/** Loaded with `--import`. Spans go to the file `spans`: as they end if `SPANS_AT_ONCE` is set, or else when flushed. */
const exporter = {
  export(spans, done) {
    for (const span of spans) {
      const { name, parentSpanContext, attributes, links } = span;
      appendFileSync(
        'spans',
        `${JSON.stringify({ name, context: span.spanContext(), parentSpanContext, attributes, links })}\n`,
      );
    }
    done({ code: 0 });
  },
  shutdown: () => Promise.resolve(),
};

const processor = process.env.SPANS_AT_ONCE
  ? new SimpleSpanProcessor(exporter)
  : new BatchSpanProcessor(exporter, { scheduledDelayMillis: 3_600_000 });
new NodeTracerProvider({ spanProcessors: [processor] }).register();
