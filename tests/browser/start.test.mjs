import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import WebSocket from 'ws';
import { startServer } from '../../web/server/server.mjs';
import { serveShop } from '../../web/server/shop-feed.mjs';
import { eventually } from './support/checks.mjs';
import { connectOwn, servePage } from './support/dashboard.mjs';
import { openPage } from './support/page.mjs';

const START = fileURLToPath(new URL('../../web/server/start.mjs', import.meta.url));

test('the server steps past a busy port, prints its address, and the numbers there move', async (t) => {
  const busy = createServer().listen(0, '127.0.0.1');
  await once(busy, 'listening');
  t.after(() => busy.close());
  const child = spawn(process.execPath, [START, '--port', busy.address().port], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  t.after(() => child.kill());
  let output = '';
  child.stdout.on('data', (data) => (output += data));
  const url = await eventually(() => /http:\/\/127\.0\.0\.1:\d+\//.exec(output)[0]);
  assert.match(output, /is not free/);

  const { page, number, shows, sockets } = await openPage(t, url);
  await shows('#tile-mean .figure', /\d/);
  const first = await number('#tile-mean .figure');
  await eventually(async () => assert.notEqual(await number('#tile-mean .figure'), first));
  assert.equal(page.workers().length, 1);
  assert.deepEqual([...new Set(sockets)], [`${url.replace('http', 'ws')}feed`]);
  assert.equal((await fetch(`${url}package.json`)).status, 404);
});

test('the built files work from any folder, with no shop behind them', async (t) => {
  const inFolder = (request, response) =>
    servePage(Object.assign(request, { url: request.url.split('/stats')[1] ?? '/outside' }), response);
  const server = await startServer({ page: inFolder, feed: serveShop, port: 0 });
  t.after(server.close);
  const dashboard = await openPage(t, `${server.url}stats/`);
  await dashboard.page.locator('#no-shop').waitFor();
  await dashboard.shows('#status', 'Reconnecting');
  await dashboard.draws('#past-chart', ['Synthetic history']);
  await connectOwn(t, dashboard, { value: 'v' }, [{ v: 1 }, { v: 2 }]);
  await dashboard.shows('#events-held', '2');
  await dashboard.page.locator('#no-shop').waitFor({ state: 'hidden' });
});

test('a bad port is explained', () => {
  const { status, stderr } = spawnSync(process.execPath, [START, '--port', 'http'], { encoding: 'utf8' });
  assert.equal(status, 2);
  assert.match(stderr, /The port must be a number/);
});

test('the feed answers a bad message with an error, and turns away the pages of other sites', async (t) => {
  const server = await startServer({ page: servePage, feed: serveShop, port: 0 });
  t.after(server.close);
  const address = `${server.url.replace('http', 'ws')}feed`;
  const socket = new WebSocket(address);
  const replies = [];
  socket.on('message', (data) => replies.push(JSON.parse(data).type));
  await once(socket, 'open');
  for (const message of ['{', 'null', '{"type":"inject","fault":"fire"}']) socket.send(message);
  await eventually(() => assert.equal(replies.filter((type) => type === 'error').length, 3));
  await assert.rejects(once(new WebSocket(address, { origin: 'https://example.test' }), 'open'), /401/);
});
