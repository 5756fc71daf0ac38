// The entry point for Node.js. It is the only file that imports ws, so browsers and their bundlers never meet it.
import type { IncomingMessage } from 'node:http';
import type { Socket as TcpSocket } from 'node:net';
import WebSocket from 'ws';
import type { Socket } from './attempt.js';
import { openFeed, type Platform } from './connection.js';
import type { connect as connectAnywhere } from './index.js';

export { ingester } from './ingester.js';

/** A frame a little over the limit costs only itself. This many times over, it is cut off with its connection. */
const BUFFERED_PAST_LIMIT = 4;
/** How long a stalled server may keep a closed socket, and so the process, alive. */
const CLOSE_TIMEOUT = 250;
/** The same, while it has yet to read what the user sent. */
const DELIVERY_TIMEOUT = 10_000;
const TCP_KEEP_ALIVE = 30_000;
const LAST_PING = 'closing';
/** A socket is given up after so many of these spells, in ms, with no byte. Counting them lets a long task pass for one. */
const [SPELL, SILENT_SPELLS] = [10_000, 3];

/** What a feed has learnt of its server. Every server should answer pings, and one that does not is dropped only once. */
interface Pongs {
  wereHeard: boolean;
  wereMissed: boolean;
}

function refusalOf({ statusCode: status, headers }: IncomingMessage): Error {
  const asked = headers['retry-after'] ?? '';
  const retryAfter = /^\d+(\.\d+)?$/.test(asked) ? Number(asked) * 1000 : Math.max(0, Date.parse(asked) - Date.now());
  return Object.assign(new Error(`Unexpected server response: ${status}`), { status, retryAfter });
}

class NodeSocket extends WebSocket {
  constructor(address: string, protocols: string[] | undefined, options: WebSocket.ClientOptions, pongs: Pongs) {
    super(address, protocols, options);
    // Bun's stand-in for ws has no socket.
    this.once('upgrade', ({ socket }: Partial<IncomingMessage>) => socket && this.watchForSilence(socket, pongs));
    this.once('unexpected-response', (_, response) => this.emit('error', refusalOf(response)));
  }

  /** TCP finds a peer that has vanished. Only a ping tells a quiet feed from a stuck server, or a proxy that has lost it. */
  private watchForSilence(socket: TcpSocket, pongs: Pongs): void {
    socket.setKeepAlive(true, TCP_KEEP_ALIVE);
    let [{ bytesRead }, spells] = [socket, 0];
    const timer = setInterval(() => {
      if (this.readyState !== this.OPEN) return;
      spells = socket.bytesRead === bytesRead ? spells + 1 : 0;
      ({ bytesRead } = socket);
      const isDue = pongs.wereHeard || !pongs.wereMissed;
      if (isDue && spells >= SILENT_SPELLS) {
        pongs.wereMissed = true;
        this.emit('error', new Error(`the server sent nothing for ${SILENT_SPELLS * SPELL} ms, and answered no ping`));
      } else if (spells > 0 || !isDue) this.ping();
    }, SPELL);
    this.once('pong', () => (pongs.wereHeard = true));
    this.once('close', () => clearInterval(timer));
  }

  /** A server reads in order, so its answer to a ping vouches for everything before. */
  delivered(): Promise<boolean> {
    return new Promise((resolve) => {
      const settle = (isDelivered: boolean): void => {
        clearTimeout(timer);
        resolve(isDelivered);
      };
      const timer = setTimeout(settle, DELIVERY_TIMEOUT, false);
      this.on('pong', (data) => String(data) === LAST_PING && settle(true));
      // 1006 is a connection that broke. With any other code the server chose to leave.
      this.once('close', (code) => settle(code !== 1006));
      this.ping(LAST_PING);
    });
  }
}

const node: Platform = ({ headers, maxFrameBytes }) => {
  const options = { headers, maxPayload: maxFrameBytes * BUFFERED_PAST_LIMIT, closeTimeout: CLOSE_TIMEOUT };
  const pongs = { wereHeard: false, wereMissed: false };
  return (address, protocols) => new NodeSocket(address, protocols, options, pongs) as unknown as Socket;
};

export const connect: typeof connectAnywhere = (address, options, ...extra) => openFeed(address, options, node, extra);
