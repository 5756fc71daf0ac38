import assert from 'node:assert/strict';
import { once } from 'node:events';
import { after, before } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { WebSocketServer } from 'ws';
import { buildPage } from '../../../web/server/page.mjs';
import { startServer } from '../../../web/server/server.mjs';
import { serveShop } from '../../../web/server/shop-feed.mjs';
import { launchChromium } from './chromium.mjs';

/** Only a failing test waits this long. */
const PATIENCE = 45_000;

let browser;
let servePage;
before(async () => {
  servePage = await buildPage();
  browser = await launchChromium();
});
after(() => browser?.close());

/** Repeats a check until it passes, and gives its result. */
export async function eventually(check) {
  const deadline = Date.now() + PATIENCE;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(100);
    }
  }
}

export const numberIn = (text) => Number(/NaN|-?[\d,.]+(e\d+)?/.exec(text)?.[0].replaceAll(',', ''));

export function near(actual, expected, tolerance) {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not within ${tolerance} of ${expected}`);
}

/** A page that fails its test on any error, breach of the content security policy, or request to another host. */
export async function openPage(t, url, options = {}) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 900 }, ...options });
  const page = await context.newPage();
  page.setDefaultTimeout(PATIENCE);
  const problems = [];
  const sockets = [];
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('console', (message) => {
    if (message.type() === 'error' && !/^WebSocket connection/.test(message.text())) problems.push(message.text());
  });
  page.on('websocket', (socket) => sockets.push(socket.url()));
  context.on('request', (request) => request.url().startsWith(url) || problems.push(request.url()));
  t.after(async () => {
    await context.close();
    assert.deepEqual([...problems, ...sockets.filter((address) => !address.startsWith('ws://127.0.0.1:'))], []);
  });
  const response = await page.goto(url);
  assert.match(response.headers()['content-security-policy'], /script-src 'self' 'wasm-unsafe-eval';/);

  const text = (selector) => page.locator(selector).textContent();
  return {
    page,
    sockets,
    text,
    number: async (selector) => numberIn(await text(selector)),
    shows: (selector, expected) =>
      eventually(async () =>
        (typeof expected === 'string' ? assert.equal : assert.match)(await text(selector), expected),
      ),
    press: (name) => page.getByRole('button', { name }).click(),
    rows: (selector) =>
      page.$eval(selector, (body) => [...body.rows].map((row) => [...row.cells].map((cell) => cell.textContent))),
  };
}

/** The dashboard on the real shop feed. `orders` has all that the server has sent, each once. */
export async function openDashboard(t, options) {
  const orders = new Map();
  const commands = [];
  const feed = (socket) => {
    const send = socket.send.bind(socket);
    socket.send = (frame) => {
      for (const order of JSON.parse(frame).orders ?? []) if (!orders.has(order.id)) orders.set(order.id, order);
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
    commands,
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
