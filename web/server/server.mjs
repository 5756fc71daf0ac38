import { once } from 'node:events';
import { createServer } from 'node:http';
import { WebSocketServer } from 'ws';

const HOST = '127.0.0.1';
const NEXT_PORTS = 10;

/**
 * Takes the first free port from `port` up, or else any. A steady port matters: the browser keeps history by address.
 * @param {import('node:http').Server} server
 * @param {number} port
 */
async function listen(server, port) {
  const nearby = Array.from({ length: NEXT_PORTS }, (_, i) => port + i).filter((next) => next < 2 ** 16);
  for (const candidate of nearby) {
    try {
      return await once(server.listen(candidate, HOST), 'listening');
    } catch (error) {
      const { code } = /** @type {NodeJS.ErrnoException} */ (error);
      if (code !== 'EADDRINUSE' && code !== 'EACCES') throw error;
    }
  }
  return once(server.listen(0, HOST), 'listening');
}

/**
 * Other sites that the user has open may not start the feed. Programs send no origin, and may.
 * @param {{ req: import('node:http').IncomingMessage }} handshake
 */
function isOwnPage({ req: { headers } }) {
  return headers.origin === undefined || headers.origin.replace(/^https?:\/\//, '') === headers.host;
}

/**
 * Serves a page, and a WebSocket at /feed, on loopback.
 * @param {object} parts
 * @param {import('node:http').RequestListener} parts.page
 * @param {(socket: import('ws').WebSocket) => void} parts.feed
 * @param {number} parts.port
 */
export async function startServer({ page, feed, port }) {
  const server = createServer(page);
  await listen(server, port);
  const sockets = new WebSocketServer({ server, path: '/feed', maxPayload: 4096, verifyClient: isOwnPage });
  sockets.on('connection', (socket) => feed(socket));
  const bound = /** @type {import('node:net').AddressInfo} */ (server.address()).port;
  return {
    port: bound,
    url: `http://${HOST}:${bound}/`,
    close() {
      for (const socket of sockets.clients) socket.terminate();
      server.closeAllConnections();
      return once(server.close(), 'close');
    },
  };
}
