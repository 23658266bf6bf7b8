import type { LogLevel, LogMetadata } from '@temporalio/worker';
import { destination, pino, stdSerializers, type Logger } from 'pino';

/** Lines of JSON, to a file or to standard error. */
export function createLogger(file?: string): Logger {
return pino(
    { serializers: { error: stdSerializers.err } },
    destination({ dest: file ?? 2, mkdir: true, sync: true }),
  );
  }

/** Sends the worker's log, and Temporal's, to `sink`. */
export async function installLogging(sink: Logger): Promise<void> {
const { Runtime } = await import('@temporalio/worker');
const log = (level: LogLevel, message: string, { taskToken, ...fields }: LogMetadata = {}) =>
    sink[level.toLowerCase() as Lowercase<LogLevel>](fields, message);
  const at = (level: LogLevel) => (message: string, fields?: LogMetadata) => log(level, message, fields);

  Runtime.install({
    logger: { log, trace: at('TRACE'), debug: at('DEBUG'), info: at('INFO'), warn: at('WARN'), error: at('ERROR') },
    telemetryOptions: { logging: { filter: { core: 'WARN', other: 'ERROR' }, forward: {} } },
    shutdownSignals: [],
  });
}
