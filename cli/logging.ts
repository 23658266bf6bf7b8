import type { LogLevel, LogMetadata } from '@temporalio/worker';
import { destination, pino, type Logger } from 'pino';
import { conversationIdOf } from '../contract/workflow';

/** An error's other fields can hold whole requests, with customers' text and keys in them. */
function describeError(error: unknown): unknown {
  if (!(error instanceof Error)) return String(error);
  return { type: error.name, message: error.message, stack: error.stack };
}

/** Lines of JSON, to a file or to standard error. */
export function createLogger(file?: string): Logger {
  return pino({ serializers: { error: describeError } }, destination({ dest: file ?? 2, mkdir: true, sync: true }));
}

/** Sends the worker's log, and Temporal's, to `sink`. */
export async function installLogging(sink: Logger): Promise<void> {
  const { Runtime } = await import('@temporalio/worker');
  const log = (level: LogLevel, message: string, { taskToken, ...fields }: LogMetadata = {}) => {
    // A delivery's workflow has its own key after a dot.
    const [conversationId] =
      typeof fields.workflowId === 'string' ? conversationIdOf(fields.workflowId).split('.') : [];
    sink[level.toLowerCase() as Lowercase<LogLevel>]({ conversationId, ...fields }, message);
  };
  const at = (level: LogLevel) => (message: string, fields?: LogMetadata) => log(level, message, fields);

  Runtime.install({
    logger: { log, trace: at('TRACE'), debug: at('DEBUG'), info: at('INFO'), warn: at('WARN'), error: at('ERROR') },
    telemetryOptions: { logging: { filter: { core: 'WARN', other: 'ERROR' }, forward: {} } },
    shutdownSignals: [],
  });
}
