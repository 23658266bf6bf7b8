import type { Client, Transport } from '@modelcontextprotocol/client' with { 'resolution-mode': 'import' };

/** A program to start and talk to over stdio, or the address of a streamable HTTP server. */
export type McpServer =
  | { command: string; args?: string[]; env?: Record<string, string>; cwd?: string }
  | { url: string; headers?: Record<string, string> };

const PING_TIMEOUT_MS = 5_000;

/** One worker's connection to a server, made again whenever it is found dead. */
export class McpConnection {
  #client: Promise<Client> | undefined;

  constructor(private readonly server: McpServer) {}

  client(): Promise<Client> {
    return (this.#client ??= this.#connect().catch((error: unknown) => {
      this.#client = undefined;
      throw error;
    }));
  }

  /** Finds a dead server before a write is claimed, while that is still a plain failure and not an unknown outcome. */
  async ensureAlive(): Promise<void> {
    const current = this.client();
    const client = await current;
    try {
      await client.ping({ timeout: PING_TIMEOUT_MS });
    } catch {
      if (this.#client === current) await this.close();
      await this.client();
    }
  }

  async close(): Promise<void> {
    const closing = this.#client;
    this.#client = undefined;
    await closing?.then((client) => client.close()).catch(() => undefined);
  }

  // The library is large, so only agents that use it load it.
  async #connect(): Promise<Client> {
    const { Client, StreamableHTTPClientTransport } = await import('@modelcontextprotocol/client');
    const { server } = this;
    const transport: Transport =
      'url' in server
        ? new StreamableHTTPClientTransport(new URL(server.url), { requestInit: { headers: server.headers } })
        : new (await import('@modelcontextprotocol/client/stdio')).StdioClientTransport(server);
    const client = new Client({ name: 'holdline', version: '1' });
    await client.connect(transport);
    return client;
  }
}
