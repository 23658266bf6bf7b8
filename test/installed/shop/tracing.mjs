import { appendFileSync } from 'node:fs';
import { NodeTracerProvider, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-node';

// Each span is written as it ends, since the worker will be killed.
const toFile = {
  export(spans, done) {
    for (const span of spans) {
      const { name, attributes, events, status, links } = span;
      const line = { ...span.spanContext(), name, attributes, events, status, links };
      appendFileSync(process.env.SPANS_FILE, `${JSON.stringify(line)}\n`);
    }
    done({ code: 0 });
  },
  shutdown: () => Promise.resolve(),
};

new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(toFile)] }).register();
