import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { publisher, serve } from 'windrow/nats';
import { assertSameAnswers, objectFor, START, until, withServer } from './support/checks.mjs';

const site = withServer();
const [HOUR, YEAR] = [3_600_000, 365 * 86_400_000];
const window = { duration: '1m', stats: ['count', 'sum'] };

test('a time from a wrong year is refused by the publisher, first or later, and costs nothing', async (t) => {
  const { out, shards } = await site.open(t, { history: { tiers: { '1d': '5y' } } });
  const refusal = { code: 'WINDROW_INVALID_TIME', message: /2205.*maxAhead/s };
  assert.throws(() => out.push('tea', 20, '2205-06-02'), refusal);
  out.push('tea', 10, START);
  assert.throws(() => out.pushMany(['tea', 'jam'], [1, 20], [START, '2205-06-02']), refusal);
  assert.throws(() => out.push('tea', 1, undefined), { code: 'WINDROW_INVALID_TIME' });
  out.push('tea', 30, START + 1);
  await out.flush();
  assert.equal((await shards.queryAll()).stats.sum, 40);
});

test('senders that are an hour fast cost the rest nothing, even if they come first and each event is flushed', async (t) => {
  const drops = [];
  const { out, shards } = await site.open(t, { window }, { onDrop: ({ key, reason }) => drops.push([key, reason]) });
  for (let i = 0; i < 90; i++) {
    const isFast = i < 3 || i % 10 === 5;
    out.push(isFast ? 'fast' : i, 1, Date.now() + (isFast ? HOUR : 0));
    await out.flush();
  }
  assert.deepEqual([(await shards.readAll()).count, await shards.dropped], [78, { late: 0, ahead: 12 }]);
  assert.deepEqual(drops, new Array(12).fill(['fast', 'ahead']));
});

for (const count of [3, 100]) {
  test(`if all ${count} events are an hour ahead, they are followed, and a replay takes them too`, async (t) => {
    const { name, out, worker, shards } = await site.open(t, { window });
    await worker.close();
    for (let i = 0; i < count; i++) out.push(i, 1, Date.now() + HOUR);
    await out.close();
    const next = await serve(site.nats, { name });
    t.after(() => next.close());
    assert.deepEqual([(await shards.readAll()).count, await shards.dropped], [count, { late: 0, ahead: 0 }]);
  });
}

test('under maxAhead: Infinity a forecast goes in, also after a checkpoint', async (t) => {
  const { name, both, out, worker, shards, object } = await site.open(t, { window: { ...window, maxAhead: Infinity } });
  both('push', 'tea', 1, START);
  await out.flush();
  await shards.now;
  await worker.close();
  const next = await serve(site.nats, { name });
  t.after(() => next.close());
  both('push', 'tea', 2, Date.now() + 30 * YEAR);
  await out.flush();
  await assertSameAnswers(shards, object, [['groups']]);
});

test('a jump within the past is dropped if the stream carries on, and else believed with no flush', async (t) => {
  const { out, shards } = await site.open(t, { window });
  const clean = objectFor({ window });
  for (let i = 0; i < 150; i++) {
    for (const target of [out, clean]) target.push(i % 9, i, START + 100 * i);
    if (i !== 120) continue;
    out.push('stray', 1, START + YEAR);
    await sleep(20);
  }
  await out.flush();
  await assertSameAnswers(shards, clean, [['groups']]);
  assert.deepEqual(await shards.dropped, { late: 0, ahead: 1 });

  out.push('after a real gap', 1, START + YEAR);
  await until(async () => (await shards.now) === START + YEAR);
});

/** A flush believes a stray, and the stream carries on. */
async function believeStray(out) {
  const errors = [];
  for (let i = 0; i < 300; i++) {
    try {
      out.push(i % 9, 1, i === 120 ? START + YEAR : START + i);
    } catch (error) {
      errors.push({ i, code: error.code });
    }
    if (i === 120) await out.flush();
  }
  await out.flush();
  assert.deepEqual(
    errors.map(({ code }) => code),
    ['WINDROW_INVALID_TIME'],
  );
  return errors[0].i;
}

for (const options of [window, { ...window, step: '1s' }]) {
  test(`after a stray that was believed, one push throws and shards of ${JSON.stringify(options)} carry on`, async (t) => {
    const { out, shards } = await site.open(t, { window: options });
    const thrownAt = await believeStray(out);
    assert.deepEqual([await shards.now, (await shards.readAll()).count], [START + 299, 299 - thrownAt]);
    assert.deepEqual(await shards.dropped, { late: thrownAt - 121, ahead: 0 });
  });
}

test("a publisher that starts afresh leaves alone what another's later events have made", async (t) => {
  const { name, out, shards } = await site.open(t, { window });
  const live = await publisher(site.nats, { name, shards: 4, window });
  live.push('present', 5, Date.now());
  await live.close();
  await believeStray(out);
  assert.deepEqual(await shards.readAll(), { count: 1, sum: 5 });
});
