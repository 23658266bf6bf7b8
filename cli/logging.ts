import { Runtime, type LogLevel, type LogMetadata } from '@temporalio/worker';
import { destination, pino, stdSerializers } from 'pino';

/** Sends the worker's log, and Temporal's, to a file or to standard error, as lines of JSON. */
export function installLogging(file?: string): void {
  const sink = pino(
    { serializers: { error: stdSerializers.err } },
    destination({ dest: file ?? 2, mkdir: true, sync: true }),
  );
  const log = (level: LogLevel, message: string, { taskToken, ...fields }: LogMetadata = {}) =>
    sink[level.toLowerCase() as Lowercase<LogLevel>](fields, message);
  const at = (level: LogLevel) => (message: string, fields?: LogMetadata) => log(level, message, fields);

  Runtime.install({
    logger: { log, trace: at('TRACE'), debug: at('DEBUG'), info: at('INFO'), warn: at('WARN'), error: at('ERROR') },
    telemetryOptions: { logging: { filter: { core: 'WARN', other: 'ERROR' }, forward: {} } },
    shutdownSignals: [],
  });
}
