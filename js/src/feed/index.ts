import { typeError } from '../errors.js';
import { openFeed, type SocketClassFactory } from './connection.js';
import type { Address, ConnectOptions, Feed } from './types.js';

export { ingester } from './ingester.js';
export type * from './types.js';

const builtInSocket: SocketClassFactory = ({ headers }) => {
  if (headers) {
    throw typeError('WINDROW_UNSUPPORTED', 'headers need Node.js. Send a token in the address or in subscribe.');
  }
  if (typeof WebSocket === 'function') return WebSocket;
  throw typeError(
    'WINDROW_UNSUPPORTED',
    "There is no WebSocket here. For Node.js, bundle with the 'node' condition; elsewhere, use ingester.",
  );
};

/** Feeds windows and histories from a WebSocket, and reconnects until `close` is called. */
export function connect<Row = Record<string, unknown>, Frame = Record<string, unknown>>(
  address: Address,
  options: ConnectOptions<Row, Frame>,
): Feed {
  return openFeed(address, options, builtInSocket);
}
