import { serveFiles } from '../../../web/server/page.mjs';
import { startServer } from '../../../web/server/server.mjs';
import { serveShop } from '../../../web/server/shop-feed.mjs';
import { builtFiles } from './built-files.mjs';

export const servePage = serveFiles(await builtFiles());

/** At /blank there is a page of the same origin where no worker runs. */
const pageWith = (preamble) => (request, response) => {
  if (request.url === '/blank')
    return response.writeHead(200, { 'Content-Type': 'text/html' }).end('<link rel="icon" href="data:,">');
  const end = response.end.bind(response);
  if (preamble && request.url.endsWith('.js')) response.end = (code) => end(`${preamble};${code}`);
  servePage(request, response);
};

/** A preamble that sets the clock of the page and of its worker, from which it runs on. */
export const clockAt = (time) => `{ const { now } = Date; Date.now = () => now() + ${time - Date.now()}; }`;

/**
 * The real shop. `orders` has all that it has sent, each once, and `frames` as sent.
 * To stage a bad network, `onCommand` may change what it hears, and `isLost` keeps a frame from the page.
 * `preamble` runs before each script, in the worker too.
 */
export async function startShop(t, { onCommand, isLost, preamble } = {}) {
  const [orders, frames, commands, sockets] = [new Map(), [], [], new Set()];
  const feed = (socket) => {
    const [send, emit] = [socket.send.bind(socket), socket.emit.bind(socket)];
    socket.send = (text) => {
      const frame = JSON.parse(text);
      if (isLost?.(frame)) return;
      frames.push(frame.orders ?? []);
      for (const order of frames.at(-1)) if (!orders.has(order.id)) orders.set(order.id, order);
      send(text);
    };
    socket.emit = (event, ...args) => {
      if (event !== 'message') return emit(event, ...args);
      commands.push(JSON.parse(args[0]));
      onCommand?.(commands.at(-1));
      return emit(event, JSON.stringify(commands.at(-1)));
    };
    sockets.add(socket.on('close', () => sockets.delete(socket)));
    serveShop(socket);
  };
  const server = await startServer({ page: pageWith(preamble), feed, port: 0 });
  t.after(server.close);
  return { server, orders, frames, commands, sockets };
}

/** Spares a test of another feed the shop's orders. */
export const SILENT = { isLost: () => true };

export { startFeed } from './feed.mjs';
