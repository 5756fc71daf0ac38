import { once } from 'node:events';
import { WebSocketServer } from 'ws';
import { buildPage } from '../../../web/server/page.mjs';
import { startServer } from '../../../web/server/server.mjs';
import { serveShop } from '../../../web/server/shop-feed.mjs';

export const servePage = await buildPage();

/** At /blank there is a page of the same origin where no worker runs. */
function page(request, response) {
  if (request.url !== '/blank') return servePage(request, response);
  response.writeHead(200, { 'Content-Type': 'text/html' }).end('<link rel="icon" href="data:,">');
}

/**
 * The real shop. `orders` has all that it has sent, each once, and `frames` as sent.
 * To stage a bad network, `onCommand` may change what it hears, and `isLost` keeps a frame from the page.
 */
export async function startShop(t, { onCommand, isLost } = {}) {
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
  const server = await startServer({ page, feed, port: 0 });
  t.after(server.close);
  return { server, orders, frames, commands, sockets };
}

/** Spares a test of another feed the shop's orders. */
export const SILENT = { isLost: () => true };

/** A feed of the test's own, which sends `frames` to each client that comes. */
export async function startFeed(t, frames = []) {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  const received = [];
  const textOf = (frame) => (typeof frame === 'string' ? frame : JSON.stringify(frame));
  server.on('connection', (socket) => {
    socket.on('message', (data) => received.push(String(data)));
    for (const frame of frames) socket.send(textOf(frame));
  });
  const stop = () => {
    for (const socket of server.clients) socket.terminate();
    server.close();
  };
  t.after(stop);
  const host = `127.0.0.1:${server.address().port}`;
  const send = (frame) => server.clients.forEach((socket) => socket.send(textOf(frame)));
  return { host, address: `ws://${host}`, received, send, stop };
}
