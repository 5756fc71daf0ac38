// Dips, restarts, wraps, signs and long readings, wherever a counter can be, and keys that have only a last reading.
const { Cube, KeyedHistory, KeyedWindow, restore, rolling, SlidingWindow, TiltedHistory } = require('windrow');
const { ingester } = require('windrow/feed');
const { range, START } = require('./support/data.cjs');
require('./support/matchers.cjs');
const { MeterModel, meterRecords, sum } = require('./support/meter-model.cjs');
const { seeded } = require('./support/random.cjs');

const timesOf = (readings) => range(readings.length, (i) => START + 1000 * i);
const rowsOf = (readings) => timesOf(readings).map((time, i) => ({ key: 'a', time, x: readings[i] }));
const linesOf = (readings) =>
  rowsOf(readings)
    .map(({ x, time }) => `{"time":${time},"x":${x}}`)
    .join('\n');
const FIELDS = { key: 'key', value: 'x', time: 'time' };

function cubeOf(counter, frame) {
  const rule = counter === 'signed' ? ", 'signed'" : counter.wrap ? `, ${counter.wrap}` : '';
  return new Cube({ ...frame, time: 'time', measures: { rise: `sum(rise(x${rule}))` } });
}

/** Each gives all that the readings rose. */
const WAYS = Object.entries({
  'a window by size, with no times'(readings, counter) {
    const window = new SlidingWindow({ size: 999, counter, stats: ['sum'] });
    for (const reading of readings) window.push(reading);
    return window.get('sum');
  },
  'a window of pairs, as a batch'(readings, counter) {
    const window = new SlidingWindow({ duration: '1h', counter, stats: ['sum', 'sumY'] });
    window.pushPairs(readings, timesOf(readings), timesOf(readings));
    return window.get('sum');
  },
  'a session, through snapshots'(readings, counter) {
    let window = new KeyedWindow({ gap: '1m', counter, stats: ['sum'] });
    for (const { x, time } of rowsOf(readings)) (window = restore(window.snapshot())).push('a', x, time);
    return window.get('a', 'sum');
  },
  'a history, from rows'(readings, counter) {
    const history = new KeyedHistory({ tiers: { '1s': '1h' }, counter, stats: ['sum'] });
    history.pushRows(rowsOf(readings), FIELDS);
    return history.query('a').stats.sum;
  },
  'steps, from a feed of text'(readings, counter) {
    const into = new KeyedWindow({ duration: '1h', step: '1s', counter, stats: ['sum'] });
    ingester({ ...FIELDS, into })(JSON.stringify(rowsOf(readings.map((x) => x?.toString()))));
    return into.get('a', 'sum');
  },
  'a history, from a feed of numbers in text'(readings, counter) {
    const into = new TiltedHistory({ tiers: { '1s': '1h' }, counter, stats: ['sum'] });
    ingester({ value: 'x', time: 'time', into })(linesOf(readings));
    return into.query().stats.sum;
  },
  'a cube, from a feed of numbers in text'(readings, counter) {
    const into = cubeOf(counter, { duration: '1h' });
    ingester({ into })(linesOf(readings));
    return into.total().rise;
  },
  'rolling by size': (readings, counter) => rolling(readings, { size: 999, counter, stats: ['sum'] }).sum.at(-1),
  'rolling by time': (readings, counter) =>
    rolling(readings, { duration: '1h', times: timesOf(readings), counter, stats: ['sum'] }).sum.at(-1),
  'a cube, singly'(readings, counter) {
    const cube = cubeOf(counter, { duration: '1h' });
    for (const row of rowsOf(readings)) cube.push(row);
    return cube.total().rise;
  },
  'a cube with tiers, from text'(readings, counter) {
    const cube = cubeOf(counter, { tiers: { '1s': '1h' } });
    cube.pushMany(rowsOf(readings.map((x) => x?.toString())));
    return cube.total().rise;
  },
});

describe.each(WAYS)('in %s', (way, riseOf) => {
  test.each([
    ['a dip is noise', [812.5, 812.75, 812.25, 813], true, 0.5],
    ['a dip is judged by the highest reading', [100, 95, 91, 89], true, 89],
    ['a reading of just 90% is a dip', [1.1, 0.99, 1.6], true, 0.5],
    ['a restart sets a new highest', [900, 10, 9.5, 12], true, 12],
    ['a signed counter runs both ways', [-40, -46, -41, -50, 3, 2.9], 'signed', 42.9],
    ['a deep fall is a wrap', [65_500, 65_530, 65_529, 20], { wrap: 2 ** 16 }, 56],
    ['bigints rise exactly', [2n ** 62n + 1n, 2n ** 62n + 8n, 2n ** 62n + 5n, 2n ** 62n + 10n], true, 9],
    ['bigints wrap exactly', [2n ** 64n - 9n, 2n ** 64n - 4n, 3n], { wrap: 2 ** 64 }, 12],
    ['bigints fall exactly', BigInt64Array.of(-(2n ** 60n) - 1n, -(2n ** 60n) - 4n), 'signed', -3],
    ['a bigint follows a number', [2 ** 53 - 1, 2n ** 53n + 1n], true, 2],
  ])('%s', (_, readings, counter, rise) => {
    const given = way.includes('text') ? [...readings] : readings;
    expect(riseOf(given, counter)).toEqualToRounding(rise);
  });

  test.each([true, 'signed', { wrap: 2 ** 16 }])('the rise under %j is that of a plain list', (counter) => {
    const records = meterRecords(seeded(1), 80, { keys: ['a'] });
    const model = new MeterModel({ counter });
    for (const record of records) model.addReading(record);
    const readings = records.map(({ total }) => total);
    expect(riseOf(readings, counter)).toEqualToRounding(sum(model.rises.map(({ x }) => x)));
  });

  if (!way.includes('feed')) {
    test('a negative reading is refused', () => {
      expect(() => riseOf([4, -6], true)).toBeRefused('INVALID_VALUE', "'signed'");
    });
  }

  if (!way.includes('cube')) {
    test('dip sets how deep a fall may be', () => {
      expect([0, 0.5].map((dip) => riseOf([100, 99, 60, 101], { dip }))).toEqual([200, 1]);
    });
  }
});

test('a cube keeps the other measures of a row whose reading is late', () => {
  const measures = { rows: 'count()', litres: 'sum(rise(x) * 1000)', bill: 'sum(rise(x) * price)' };
  const cube = new Cube({ time: 'time', duration: 10, measures });
  cube.pushMany(
    [
      [1, 0],
      [5, 20],
      [4, 15],
    ].map(([x, time]) => ({ x, time, price: 3 })),
  );
  expect(cube.total()).toEqual({ rows: 2, litres: 2000, bill: 6 });
});

describe.each([
  ['counters', { counter: true, stats: ['sum'] }],
  ['gauges', { stats: ['integral'] }],
  ['a cube', { time: 'time', dimensions: ['key'], measures: { a: 'sum(rise(x))', b: 'integral(x)' } }],
])('at maxKeys, among %s', (_, kind) => {
  test.each([
    { duration: 100 },
    { duration: 100, step: 10 },
    { duration: 100, step: 10, onStep() {} },
    { partition: 10, retain: 90, drawers: Infinity },
  ])('the longest idle key gives way to a new one, and no other, with %j', (frame) => {
    const random = seeded(1);
    const Class = kind.measures ? Cube : frame.partition ? KeyedHistory : KeyedWindow;
    let target = new Class({ ...kind, ...frame, maxKeys: 6 });
    const push = (key, time) => (kind.measures ? target.push({ key, time, x: time }) : target.push(key, time, time));
    const lastHeard = new Map();
    let refusals = 0;
    for (let i = 0, time = 0; i < 300; i++) {
      time += random() < 0.1 ? 200 : 10;
      const key = `key ${random.int(1, 12)}`;
      const [idlest, heard] = [...lastHeard][0] ?? [];
      const needsRoom = lastHeard.size === 6 && !lastHeard.has(key);
      // How long a history keeps an event beyond `retain` is its own affair.
      if (needsRoom && Math.abs(time - heard - 100) <= 10) continue;
      if (needsRoom && time - heard < 100) {
        expect(() => push(key, time)).toBeRefused('LIMIT', 'maxKeys');
        refusals++;
        continue;
      }
      push(key, time);
      lastHeard.delete(needsRoom ? idlest : key);
      lastHeard.set(key, time);
      if (random() < 0.1) target = restore(target.snapshot(), { onStep: frame.onStep });
      const keys = target.keys?.() ?? target.rows().map((row) => row.key);
      expect(keys.sort()).toEqual([...lastHeard.keys()].sort());
    }
    expect(refusals).toBeGreaterThan(0);
  });
});

test('below maxKeys a meter is remembered, however seldom it is read', () => {
  const history = new TiltedHistory({ tiers: { '1d': '1w' }, counter: true, stats: ['sum'] });
  const window = new KeyedWindow({ duration: '1d', counter: true, stats: ['sum'] });
  history.pushMany([0, 3660], ['2024-01-01', '2025-01-01']);
  window.pushMany([...'aba'], [0, 0, 3660], ['2024-01-01', '2024-06-01', '2025-01-01']);
  expect([history.query({ period: '1d', ago: 1 }).stats.sum, window.get('a', 'sum')]).toEqual([10, 10]);
});
