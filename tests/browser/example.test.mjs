// The page in docs/examples/live-page, with only its address changed.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { build } from 'vite';
import { fromRoot } from '../../js/scripts/files.mjs';
import { startServer } from '../../web/server/server.mjs';
import { eventually } from './support/checks.mjs';
import { startFeed } from './support/feed.mjs';
import { newContext } from './support/page.mjs';
import { readersOf } from './support/readers.mjs';

async function serveExample(t, address) {
  const local = { name: 'local', transform: (code) => code.replace(/wss:\/\/stream\.binance[^'"]*/, address) };
  const root = fromRoot('docs/examples/live-page');
  const { output } = await build({ root, logLevel: 'error', plugins: [local], build: { write: false } });
  assert.ok(output.some(({ code }) => code?.includes(address)));
  const TYPES = { html: 'text/html', js: 'text/javascript', css: 'text/css' };
  const page = ({ url }, response) => {
    const file = output.find(({ fileName }) => `/${fileName}` === (url === '/' ? '/index.html' : url));
    if (!file) return response.writeHead(204).end();
    response.writeHead(200, { 'Content-Type': TYPES[file.fileName.split('.').at(-1)] }).end(file.code ?? file.source);
  };
  const server = await startServer({ page, feed() {}, port: 0 });
  t.after(server.close);
  return { url: server.url, pageBytes: output.find(({ isEntry }) => isEntry).code.length };
}

test('the example counts each trade once, through a reload, a second tab, a frozen tab and a dead worker', async (t) => {
  const frames = [];
  const feed = await startFeed(t, frames);
  const trade = (s, p) => {
    frames.push({
      e: 'trade',
      s,
      t: frames.filter((frame) => frame.s === s).length,
      p: String(p),
      q: '2',
      T: Date.now(),
    });
    feed.send(frames.at(-1));
  };
  const { url, pageBytes } = await serveExample(t, feed.address);
  assert.ok(pageBytes < 100_000, 'The engine is in the worker alone.');
  const context = await newContext();
  t.after(() => context.close());
  const errors = [];
  context.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  const openTab = async () => {
    const page = await context.newPage();
    await page.goto(url);
    const has = (...expected) =>
      eventually(async () => assert.deepEqual((await readersOf(page).rows('table')).map(String), expected));
    return { page, has };
  };

  [10, 20].forEach((price) => trade('BTC', price));
  trade('ETH', 5);
  const first = await openTab();
  await first.has('BTC,2 trades,15.00', 'ETH,1 trades,5.00');
  // The trades are in one of the last spans of the chart.
  let back = 0;
  await eventually(async () => {
    const { width } = await first.page.locator('.u-over').boundingBox();
    await first.page.hover('.u-over', { position: { x: width - 1 - ((back++ * 5) % 100), y: 20 } });
    assert.match(await first.page.innerText('.u-legend'), /Turnover\W*[1-9]/);
  });

  const second = await openTab();
  await second.has('BTC,2 trades,15.00', 'ETH,1 trades,5.00');
  trade('BTC', 60);
  await second.has('BTC,3 trades,30.00', 'ETH,1 trades,5.00');
  assert.equal(feed.addresses.length, 1);

  // A worker that is stuck keeps its lock, as that of a frozen tab does.
  await first.page.workers()[0].evaluate(() => {
    setTimeout(() => {
      for (const end = Date.now() + 20_000; Date.now() < end;);
    });
  });
  trade('ETH', 7);
  await second.has('BTC,3 trades,30.00', 'ETH,2 trades,6.00');
  await first.page.close();

  frames.shift();
  await second.page.reload();
  await eventually(() => assert.equal(feed.addresses.length, 3));
  feed.send({ s: 'ETH', t: 2, p: '9', q: '2', T: Date.now() });
  await second.has('BTC,3 trades,30.00', 'ETH,3 trades,7.00');

  assert.deepEqual(errors, []);
  await second.page
    .workers()
    .at(-1)
    .evaluate(() => void setTimeout(close));
  await eventually(() => assert.match(errors.join(), /The worker has died/));
});
