// The worker's views, with no page.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { startServer } from '../../web/server/server.mjs';
import { serveShop } from '../../web/server/shop-feed.mjs';
import { eventually, total } from './support/checks.mjs';
import { startFeed } from './support/feed.mjs';
import { readFrames, startMonitor, web } from './support/in-node.mjs';

process.env.TZ = 'Australia/Darwin';
const [MINUTE, DAY] = [60_000, 86_400_000];
const range = (length) => Array.from({ length }, (_, i) => i);

async function startShop(t) {
  const sent = new Map();
  const feed = (socket) => {
    const send = socket.send.bind(socket);
    socket.send = (text) => {
      for (const order of JSON.parse(text).orders ?? []) if (!sent.has(order.id)) sent.set(order.id, order);
      send(text);
    };
    serveShop(socket);
  };
  const server = await startServer({ page() {}, feed, port: 0 });
  t.after(server.close);
  const address = `${server.url.replace('http', 'ws')}feed`;
  return { sent, address, shop: await startMonitor(t, undefined, address) };
}

const caughtUp = ({ live }, now = Date.now()) => eventually(() => assert.ok(live().window.end > now));

test('a reload while the shop reconnects counts no order twice', async (t) => {
  const { shop, sent, address } = await startShop(t);
  await caughtUp(shop);
  shop.monitor.obey({ type: 'inject', fault: 'drop' });
  await eventually(() => assert.equal(shop.wire().status, 'reconnecting'));
  const { events } = (await shop.past()).size;
  const last = [...sent.values()].at(-1).time;
  await shop.monitor.close();
  sent.clear();

  const again = await startMonitor(t, undefined, address, shop.id);
  await caughtUp(again);
  again.monitor.obey({ type: 'rate', rate: 0 });
  await caughtUp(again, Date.now() + 500);
  const added = (await again.past()).size.events - events;
  const [least, most] = [last + 3, last].map((from) => [...sent.values()].filter(({ time }) => time >= from).length);
  assert.ok(least <= added && added <= most, `${added} orders were added, not ${least} to ${most}`);
});

test("the shop's replay is known after any number of late orders, and its alert fires and resolves", async (t) => {
  const { shop, sent } = await startShop(t);
  const { monitor, wire, live } = shop;
  await caughtUp(shop);
  const { changes } = live().measures.alert;
  assert.deepEqual(
    new Set(changes.map(({ state, key }) => `${key} ${state}`)),
    new Set(['West firing', 'West resolved']),
  );

  monitor.obey({ type: 'rate', rate: 0 });
  for (let bursts = 1; bursts <= 21; bursts++) {
    const before = sent.size;
    monitor.obey({ type: 'inject', fault: 'late' });
    await eventually(() => assert.ok(sent.size >= before + 1000));
  }
  monitor.obey({ type: 'inject', fault: 'drop' });
  await eventually(() => assert.equal(wire().reasons.find(({ text }) => /replay/.test(text)).count, 50));
  assert.equal(wire().counters.events, sent.size);
});

test('past 500 keys, a filter on another dimension is still exact', async (t) => {
  const records = range(620).map((k) => ({ k, g: k % 2, site: { city: k % 5 } }));
  const { past } = await readFrames(t, { key: 'k', group: 'g, site.city, big = k >= 600' }, [records]);
  const { answer, keys } = await past({ where: [null, '1', '0'] });
  assert.deepEqual([answer.exact, answer.stats.count, keys.map(({ length }) => length)], [true, 62, [501, 2, 5, 2]]);
});

test('keys and ids of more digits than a double has stay apart', async (t) => {
  const frame = `[${[0, 1, 1].map((i) => `{"k":{"n":123456789012345678${i}},"id":987654321098765432${i}}`)}]`;
  for (const [id, events] of [
    ['', 3],
    ['id', 2],
  ]) {
    const { keys, size } = await (await readFrames(t, { key: 'k.n', id }, [frame])).past();
    assert.deepEqual([keys, size.events], [[['1234567890123456780', '1234567890123456781']], events]);
  }
});

test("Today is the browser's, however old the newest event", async (t) => {
  const midnight = new Date().setHours(0, 0, 0, 0);
  const { past } = await readFrames(t, { value: 'price * n', time: 't' }, [{ price: 2, n: 3, t: midnight - 1 }]);
  const { today, yesterday } = (await past()).periods;
  assert.deepEqual([today.from, today.stats.count, yesterday.stats.sum], [midnight, 0, 6]);
});

test('a time with no zone is local, in the live charts as in the history', async (t) => {
  const time = Math.floor(Date.now() / 1000) * 1000 - 3000;
  const { live, past, wire } = await readFrames(t, { time: 't' }, [{ t: new Date(time).toLocaleString('sv') }]);
  assert.equal(live().window.start, time);
  assert.equal((await past({ range: { from: time, to: time + 1000 } })).answer.stats.count, 1);
  assert.deepEqual([wire().hints, (await past()).start], [[], time]);
});

test('a time far from the present has a hint', async (t) => {
  for (const [time, hint] of [
    [812_345_678_901_234_5, /years ahead of this browser's clock\. Is that field an id\?$/],
    [5012, /years behind this browser's clock\. Is that field an id\?$/],
    [Math.floor(Date.now() / 1000), /It fits the Time unit seconds\.$/],
    [new Date(Date.now() - 120 * MINUTE).toISOString(), /2 h behind this browser's clock\.$/],
  ]) {
    const { wire } = await readFrames(t, { time: 't' }, [{ t: time }]);
    assert.match(wire().hints.join(), hint);
  }
});

test('an outage that is still going on is a gap, and its cause is in plain words', async (t) => {
  const { feed, wire, past } = await readFrames(t, {}, [{}]);
  assert.deepEqual((await past()).gaps, []);
  const before = Date.now();
  feed.stop();
  await eventually(() => assert.match(wire().trouble, /^The connection (was lost|failed)\.$/));
  const { gaps, now } = await past();
  assert.ok(gaps.length === 1 && gaps[0].from >= before && gaps[0].to === now);

  const refused = await startFeed(t);
  const other = await startMonitor(t, {}, refused.address);
  await eventually(() => {
    refused.close(4001, 'Bad token');
    assert.match(other.wire().trouble, /which said: Bad token\.$/);
  });
});

test('candles open with the first trade of an instant, show the forming one, and follow a key that trades', async (t) => {
  const now = Date.now();
  const stopped = range(50).map((i) => ({ s: 'old', side: 'buy', p: 1, t: now - 4 * MINUTE + i }));
  const falling = [58, 57, 55, 52].map((p, i) => ({ s: 'new', side: i % 2 ? 'buy' : 'sell', p, t: now }));
  const { monitor } = await readFrames(t, { key: 's', group: 'side', value: 'p', time: 't' }, [stopped, falling]);
  const every = 8000;
  const from = Math.floor(now / every) * every - 60 * every;
  const { key, to, open, close } = monitor.live.candles.view([], { from, to: now + 1, every, duration: 5000 });
  assert.deepEqual([key, open, close, to[0] > now], ['new', [58], [52], true]);
});

test("the EMA's past does not change as the chart scrolls", async (t) => {
  const end = Math.floor(Date.now() / 1000) * 1000;
  const trades = range(12).map((i) => ({ p: 10 + ((i * 7) % 5) * 20, t: end - (11 - i) * 15_000 }));
  const { monitor } = await readFrames(t, { value: 'p', time: 't' }, [trades]);
  const expected = new Map();
  trades.reduce((ema, { p, t }) => expected.set(t + 1000, 0.8 * ema + 0.2 * p).get(t + 1000), trades[0].p);
  for (let to = end - 100_000; to <= end; to += 7000) {
    const candles = monitor.live.candles.view([], { from: to - MINUTE, to, every: 1000, duration: 5000 });
    assert.equal(candles.to.length, 4);
    candles.to.forEach((time, i) => assert.ok(Math.abs(candles.ema[i] - expected.get(time)) < 1e-9));
  }
});

test('the heatmap of prices spreads over its rows, and has every value', async (t) => {
  const start = Date.now() - 40_000;
  const trades = range(3000).map((i) => ({
    s: i % 3 ? 'BTC' : 'ETH',
    p: i % 3 ? 64_000 + (i % 400) : 3100,
    t: start + 10 * i,
  }));
  const { live } = await readFrames(t, { key: 's', value: 'p', time: 't' }, [
    trades,
    { s: 'BTC', p: 64_001, t: Date.now() },
  ]);
  const { where, counts, edges } = live().heat;
  const used = new Set(counts.flatMap((column) => column.flatMap((count, row) => (count > 0 ? row : []))));
  assert.deepEqual([where, Math.round(total(counts.flat())), edges[0] > 63_000], [['BTC'], 2000, true]);
  assert.ok(used.size >= 15, `${used.size} rows are used`);
});

test('an alert of the form fires, and a misspelt formula is a hint that costs the other views nothing', async (t) => {
  const form = { key: 'room', value: 'c', measures: 'hottest = max(c)', alert: 'hottest > 80 && count() >= 2' };
  const rooms = await readFrames(t, form, [[81, 95, 99].map((c, i) => ({ room: i < 2 ? 'boiler' : 'attic', c }))]);
  await eventually(() =>
    assert.deepEqual(
      rooms.live().measures.rows.map(({ key, values, isFiring }) => [...key, ...values, isFiring]),
      [
        ['attic', 99, false],
        ['boiler', 95, true],
      ],
    ),
  );
  const { live, wire } = await readFrames(t, { value: 'price', measures: 'sum(prise)' }, [{ price: 1 }]);
  await eventually(() => assert.deepEqual([live().measures, live().window.columns.count.at(-1)], [null, 1]));
  assert.match(wire().hints.join(), /prise.*price/);
  assert.deepEqual(wire().fields, ['price']);
});

test("a mistake in a formula is told under its box's label", async (t) => {
  for (const [form, message] of [
    [{ value: 'v *' }, /^Value, at character 4 of "v \*"/],
    [{ group: 'side, a(b' }, /^More dimensions, at character 4 of "a\(b"/],
    [{ only: "k='a'" }, /^Only where, at character 2 .* Compare with ==/],
    [{ alert: 'sum(v) >' }, /^Alert when, at character 9/],
    [{ measures: 'a = sum(v), a = max(v)' }, /^Two measures are called “a”/],
  ])
    await assert.rejects(startMonitor(t, form, 'ws://127.0.0.1'), { message });
});

test('a field that only some records lack is not said to be in none', async (t) => {
  const { wire, past } = await readFrames(t, { value: 'p * q' }, [{ p: 2, q: 3 }, { type: 'ack' }, { type: 'ack' }]);
  assert.deepEqual([wire().hints, (await past()).answer.stats.sum], [[], 6]);
});

test('a number passes Only where however it is spelt, and keys that are objects are bounded too', async (t) => {
  const frame = `[${range(510).map((i) => `{"n":1.0,"k":{"i":${i}}}`)},{"n":2,"k":"other"}]`;
  const { size, keys } = await (await readFrames(t, { only: 'n=1.0', key: 'k' }, [frame])).past();
  assert.deepEqual([size.events, keys[0].length], [510, 501]);
});

test('bounds hold the truth, also where events came summed up over stretches that cross drawers', () => {
  const now = Date.now();
  const age = fc.oneof(...[MINUTE, 200 * MINUTE, 20 * DAY].map((max) => fc.integer({ min: 0, max })));
  const event = fc.record({
    time: age.map((age) => now - age),
    v: fc.integer({ min: -5, max: 9 }),
    isSummed: fc.boolean(),
  });
  const shape = { time: 'time', dimensions: ['k'], value: 'v' };
  const blurOf = (time) => {
    const width = 2 ** 22;
    return { from: time - (time % width), to: time - (time % width) + width };
  };
  const property = fc.property(fc.array(event, { maxLength: 60, size: 'max' }), age, age, (events, a, b) => {
    const past = web.Past.create(shape);
    const summed = events.filter(({ isSummed }) => isSummed);
    past.notes.blurs = summed.map(({ time }) => blurOf(time));
    web.addSummaries(
      past,
      shape,
      summed.map(({ time, v }) => ({ time: blurOf(time).from, key: [], count: 1, sum: v, extremes: [v] })),
    );
    past.cube.pushMany(events.filter(({ isSummed }) => !isSummed));
    const [from, to] = [now - Math.max(a, b) - 1, now - Math.min(a, b)];
    const { bounds, exact, stats } = web.answerOf(past, [], { from, to });
    past.dispose();
    const values = events.filter(({ time }) => time >= from && time < to).map(({ v }) => v);
    const truth = { count: values.length, sum: total(values), min: Math.min(...values), max: Math.max(...values) };
    for (const [name, [low, high]] of Object.entries(bounds))
      assert.ok(low <= truth[name] && truth[name] <= high, name);
    if (exact) assert.deepEqual([stats.count, stats.sum], [truth.count, truth.sum]);
  });
  fc.assert(property, { seed: 30, numRuns: 80 });
});

test('summaries of billions of events go in with their figures', () => {
  const shape = { time: 'time', dimensions: ['k'], value: 'v' };
  const summaries = [1, 2, 3, 1024, 1026, 7_654_321_987].map((count, k) => ({
    time: Date.now() - k * DAY,
    key: [k],
    count,
    sum: count === 1 ? 0.5 : 9.5 + (count - 2) * 2.25,
    extremes: count === 1 ? [0.5] : [0.5, 9],
  }));
  const past = web.Past.create(shape);
  web.addSummaries(past, shape, summaries);
  assert.deepEqual(
    past.cube.rows().map(({ count, sum, min, max }) => [count, sum, min, max]),
    summaries.map(({ count, sum, extremes }) => [count, sum, extremes[0], extremes.at(-1)]),
  );
});

test('no figure is longer than a phone has room for', () => {
  for (const value of [8.70321e16, -2.0123456e14, -9_999_999_999.4, 12_345_678.9, 1.2345678e-7, -0.0000123456789])
    for (const format of [web.formatValue, web.formatSum, web.formatFigure])
      assert.ok(format(value).length <= 14, format(value));
});
