import assert from 'node:assert/strict';
import { test } from 'node:test';
import { START, withServer } from './support/checks.mjs';

const site = withServer();
const [HOUR, DAY] = [3_600_000, 86_400_000];
const window = { duration: '10m', stats: ['count'] };
const outcome = async (shards) => [(await shards.readAll()).count, await shards.dropped];

test('fast senders do not reach the shards, though they come first and are flushed', async (t) => {
  const { out, shards } = await site.open(t, { window });
  for (let i = 0; i < 15; i++) out.push(`fast ${i}`, 1, Date.now() + HOUR);
  await out.flush();
  assert.throws(() => out.push('typo', 1, Date.now() + 9000 * DAY), { code: 'WINDROW_INVALID_TIME' });
  for (let i = 0; i < 60; i++) out.push(`key ${i}`, 1, Date.now() + (i === 40 ? HOUR : 0));
  await out.flush();
  assert.deepEqual(await outcome(shards), [59, { late: 0, ahead: 16 }]);
});

test('senders that are all ahead are followed', async (t) => {
  const { out, shards } = await site.open(t, { window });
  for (let i = 0; i < 40; i++) out.push(`key ${i}`, 1, Date.now() + 9 * HOUR);
  await out.flush();
  assert.deepEqual(await outcome(shards), [40, { late: 0, ahead: 0 }]);
});

test('a stray within the past is dropped, and a real gap is believed at a flush', async (t) => {
  const { out, shards } = await site.open(t, { window });
  for (let i = 0; i < 200; i++) out.push(`key ${i % 9}`, 1, START + i + (i === 150 ? 30 * DAY : 0));
  await out.flush();
  assert.deepEqual(await outcome(shards), [199, { late: 0, ahead: 1 }]);
  out.push('key 0', 1, START + DAY);
  await out.flush();
  assert.deepEqual(await outcome(shards), [1, { late: 0, ahead: 1 }]);
});
