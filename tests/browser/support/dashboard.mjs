import assert from 'node:assert/strict';
import { once } from 'node:events';
import { WebSocketServer } from 'ws';
import { buildPage } from '../../../web/server/page.mjs';
import { startServer } from '../../../web/server/server.mjs';
import { serveShop } from '../../../web/server/shop-feed.mjs';
import { eventually } from './checks.mjs';
import { openPage } from './page.mjs';

export const servePage = await buildPage();

/** The dashboard on the real shop feed. `orders` has all that the server has sent, each once, and `frames` as sent. */
export async function openDashboard(t, options) {
  const orders = new Map();
  const frames = [];
  const commands = [];
  const feed = (socket) => {
    const send = socket.send.bind(socket);
    socket.send = (frame) => {
      frames.push(JSON.parse(frame).orders ?? []);
      for (const order of frames.at(-1)) if (!orders.has(order.id)) orders.set(order.id, order);
      send(frame);
    };
    socket.on('message', (data) => commands.push(JSON.parse(data)));
    serveShop(socket);
  };
  const server = await startServer({ page: servePage, feed, port: 0 });
  t.after(server.close);
  const dashboard = await openPage(t, server.url, options);
  await dashboard.shows('#status', 'Live');
  return {
    ...dashboard,
    server,
    orders,
    frames,
    commands,
    /** Waits until the page is through the backfill, and shows the present. */
    async caughtUp() {
      const now = Date.now();
      await eventually(async () => {
        assert.ok((await dashboard.number('#count-events')) > 0);
        assert.ok(Number(await dashboard.page.getAttribute('#tiles', 'data-until')) > now);
      });
    },
    /** Stops the feed, and waits until the page has every order. */
    async pause() {
      await dashboard.page.getByLabel('Feed rate').press('Home');
      await eventually(async () => {
        assert.equal(commands.at(-1).rate, 0);
        assert.equal(await dashboard.number('#count-events'), orders.size);
      });
    },
  };
}

/** Starts a feed of the test's own, which sends `frames` to each client, and fills in the form to connect to it. */
export async function connectOwn(t, { page, press, shows }, fields, frames) {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  const received = [];
  server.on('connection', (socket) => {
    socket.on('message', (data) => received.push(String(data)));
    for (const frame of frames) socket.send(typeof frame === 'string' ? frame : JSON.stringify(frame));
  });
  const stop = () => {
    for (const socket of server.clients) socket.terminate();
    server.close();
  };
  t.after(stop);
  const host = `127.0.0.1:${server.address().port}`;
  for (const [name, value] of Object.entries({ address: `ws://${host}`, ...fields })) {
    await page.fill(`#own-form [name=${name}]`, value);
  }
  await press(/^Connect$/);
  await shows('#source', host);
  return { received, stop };
}
