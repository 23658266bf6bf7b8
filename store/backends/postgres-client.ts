import type { EventEmitter } from 'node:events';
import type { Duplex } from 'node:stream';
import { Client, type ClientConfig, type Connection } from 'pg';

/** Two of libpq's rules, which `pg` lacks. */
export interface PostgresConfig extends ClientConfig {
  /** A server that says that it has no TLS is spoken to in plain text. */
  isTlsOptional?: boolean;
  /** The server must prove, by the password, that it is the other end of this TLS connection. */
  requiresChannelBinding?: boolean;
}

/** What `pg`'s types leave out. */
type Wire = Connection & {
  attachListeners: (stream: Duplex) => void;
};

/** Every connection to PostgreSQL is one of these. */
export class PostgresClient extends Client {
  constructor({ isTlsOptional, requiresChannelBinding, ...config }: PostgresConfig = {}) {
    super({ ...config, enableChannelBinding: requiresChannelBinding });
    if (isTlsOptional) allowPlainText(this.connection as Wire);
    if (requiresChannelBinding) requireChannelBinding(this.connection);
  }
}

/** Only the server's own "N" leads to plain text, on the same socket. A handshake that fails is an error. */
function allowPlainText(connection: Wire): void {
  connection.once('connect', () => {
    const { stream } = connection;
    const startTls = stream.listeners('data') as ((answer: Buffer) => void)[];
    stream.removeAllListeners('data').once('data', (answer: Buffer) => {
      if (answer.toString() !== 'N') return startTls.forEach((listener) => listener(answer));
      connection.attachListeners(stream);
      // The client then sends its first message.
      connection.emit('sslconnect');
    });
  });
}

/** Stands between the server's messages and the client, so that no password is given away before the refusal. */
function requireChannelBinding(connection: Connection): void {
  const emit: EventEmitter['emit'] = connection.emit.bind(connection);
  let [isProven, hasFailed] = [false, false];

  connection.emit = (event: string, message?: { mechanisms?: string[] }) => {
    const isUnbound =
      event === 'authenticationCleartextPassword' ||
      event === 'authenticationMD5Password' ||
      (event === 'authenticationSASL' && !message?.mechanisms?.includes('SCRAM-SHA-256-PLUS')) ||
      (event === 'readyForQuery' && !isProven);
    if (isUnbound) {
      connection.stream.destroy();
      return connection.emit('error', new Error('channel binding is required, and the server did not use it'));
    }
    // The client checks the server's proof as it hears it, and emits an error if that is wrong.
    hasFailed ||= event === 'error';
    const wasHeard = emit(event, message);
    isProven ||= event === 'authenticationSASLFinal' && !hasFailed;
    return wasHeard;
  };
}
