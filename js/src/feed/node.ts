// The entry point for Node.js. It is the only file that imports ws, so browsers and their bundlers never meet it.
import WebSocket from 'ws';
import { openFeed, type SocketClassFactory } from './connection.js';
import type { connect as connectAnywhere } from './index.js';

export { ingester } from './ingester.js';

/** A frame a little over the limit costs only itself. This many times over, it is cut off with its connection. */
const BUFFERED_PAST_LIMIT = 4;
/** How long a stalled server may keep a closed socket, and so the process, alive. */
const CLOSE_TIMEOUT = 250;
const TCP_KEEP_ALIVE = 30_000;

const nodeSocket: SocketClassFactory = ({ headers, maxFrameBytes }) => {
  const options = { headers, maxPayload: maxFrameBytes * BUFFERED_PAST_LIMIT, closeTimeout: CLOSE_TIMEOUT };
  return class extends WebSocket {
    constructor(address: string, protocols?: string[]) {
      super(address, protocols, options);
      // Finds a peer that vanished, even on a feed that is rightly quiet.
      this.once('upgrade', (response) => response.socket.setKeepAlive(true, TCP_KEEP_ALIVE));
    }
  };
};

export const connect: typeof connectAnywhere = (address, options) => openFeed(address, options, nodeSocket);
