import { typeError } from '../errors.js';
import type { Socket } from './attempt.js';
import { openFeed, type Platform } from './connection.js';
import type { Address, ConnectOptions, Feed } from './types.js';

export { ingester } from './ingester.js';
export type * from './types.js';

const builtIn: Platform = ({ headers }) => {
  if (headers && !('Deno' in globalThis || 'Bun' in globalThis)) {
    throw typeError(
      'WINDROW_UNSUPPORTED',
      'headers need Node.js, Deno or Bun. Send a token in the address or in subscribe.',
    );
  }
  if (typeof WebSocket !== 'function') {
    throw typeError(
      'WINDROW_UNSUPPORTED',
      "There is no WebSocket here. For Node.js, bundle with the 'node' condition; elsewhere, use ingester.",
    );
  }
  // Deno and Bun take options in place of the protocols.
  return (address, protocols) =>
    new WebSocket(address, headers ? ({ headers, protocols } as never) : protocols) as Socket;
};

/** Feeds cubes, windows and histories from a WebSocket, and reconnects until `close` is called. */
export function connect<Row = Record<string, unknown>, Frame = Record<string, unknown>>(
  address: Address,
  options: ConnectOptions<Row, Frame>,
  ...extra: []
): Feed {
  return openFeed(address, options, builtIn, extra);
}
