import { once } from 'node:events';
import { connect, createServer, type AddressInfo } from 'node:net';

const HOST = '127.0.0.1';

/** A port for a server that starts within a minute. Until then, no socket gets it without asking for it by number. */
export async function freePort(preferred = 0): Promise<number> {
  const { port, release } = await holdPort(preferred);
  // Linux draws ports at random, but passes over one on which a server has just ended a connection (TIME_WAIT).
  // macOS and Windows count upwards.
  if (process.platform === 'linux') await once(connect(port, HOST).resume(), 'close');
  await release();
  return port;
}

/** Keeps a free port from other sockets, outgoing ones too, until its server is ready to listen. */
export async function holdPort(preferred = 0): Promise<{ port: number; release: () => Promise<unknown> }> {
  const server = createServer((socket) => socket.destroy()).listen(preferred, HOST);
  try {
    await once(server, 'listening');
  } catch (error) {
    if (preferred === 0) throw error;
    return holdPort();
  }
  const { port } = server.unref().address() as AddressInfo;
  return { port, release: () => once(server.close(), 'close') };
}
