import assert from 'node:assert/strict';
import { test } from 'node:test';
import { publisher, remote, serve } from 'windrow/nats';
import { START, until, withServer } from './support/checks.mjs';
import { connectThrough } from './support/proxy.mjs';
import { connectTo } from './support/server.mjs';

// An eighth of the default, so that less data shows the same.
const site = withServer('max_pending: 8MB');

test('on a slow link a publisher sends each event once, and a worker reads it once', async (t) => {
  const link = await connectThrough(t, site.server);
  const name = site.newName();
  const out = await publisher(link.nats, { name, shards: 16, history: { partition: '1s', retain: '1h' } });
  link.bytesPerSecond = 250_000;
  const count = 90_000;
  for (let i = 0; i < count; i++) out.push(i % 500, i, START);
  await out.close();
  assert.ok(link.sent < 1.1 * 19 * count, `${link.sent} bytes`);
  let received = 0;
  link.rewrite = (text) => ((received += text.length), text);
  const worker = await serve(link.nats, { name, checkpoint: '1h' });
  assert.ok(received < 1.15 * 19 * count, `${received} bytes`);
  link.bytesPerSecond = Infinity;
  await worker.close();
  assert.equal(worker.counts.events, count);
});

test('full shards are replayed, and their checkpoints read, within what the server will queue', async (t) => {
  const name = site.newName();
  const out = await publisher(site.nats, { name, shards: 16, window: { size: 1000, stats: ['distinct'] } });
  for (let i = 0; i < 400; i++) out.push(i % 160, `${i}`.padEnd(60_000, '.'));
  await out.close();

  const nats = await connectTo(site.server.address, { reconnect: false });
  t.after(() => nats.close());
  for (let round = 0; round < 2; round++) {
    // A busy worker leaves its socket unread for a while.
    const busy = setInterval(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50), 100);
    const worker = await serve(nats, { name, onError: assert.fail }).finally(() => clearInterval(busy));
    assert.equal(worker.counts.events, 400);
    await worker.close();
  }
  assert.equal(nats.isClosed(), false);
});

test('shards send an asker only a few MB before it asks for more', async (t) => {
  const { name, out } = await site.open(t, { shards: 12, window: { size: 1, stats: ['sum'] } });
  for (let i = 0; i < 2000; i++) out.push(`${i}`.padEnd(4000, '.'), 1);
  await out.flush();
  let [replies, bytes] = [0, 0];
  function rewrite(text) {
    const found = text.match(/Windrow-Length: \d{6}/g)?.length ?? 0;
    if (found > 0 && replies === 0) link.isCut = true;
    [replies, bytes] = [replies + found, bytes + text.length];
    return text;
  }
  const link = await connectThrough(t, site.server, { rewrite });
  const groups = (await remote(link.nats, { name, timeout: '30s' })).groups();
  await until(() => replies >= 11);
  assert.ok(bytes < 4.5e6, `${bytes} bytes`);
  link.isCut = false;
  assert.equal((await groups).length, 2000);
});
