const { KeyedHistory, KeyedWindow, restore, rolling, SlidingWindow, TiltedHistory } = require('windrow');
require('./support/matchers.cjs');
const { seeded } = require('./support/random.cjs');
const { pack, unpack } = require('./support/snapshot-bytes.cjs');

const T = Date.UTC(2025, 2, 3);
const TIERS = { '1h': '7d', '1d': '1y' };

/** As a release stored it, which said nothing of what was unset. */
function asReleased(object, changes = {}) {
  const parts = unpack(object.snapshot());
  const header = JSON.parse(parts.header);
  Object.assign(header.options, { unset: undefined }, changes);
  return restore(pack({ ...parts, header: JSON.stringify(header) }));
}

describe('a rate', () => {
  test.each([{}, { step: '1m' }, { algorithm: 'daba' }])('of a steady stream is steady, with %p', (more) => {
    const window = new SlidingWindow({ duration: '1h', stats: ['rate', 'sumRate'], ...more });
    for (let t = 0; t <= 125_000; t += 100) window.push(3, T + t);
    expect(window.read()).toEqual({ rate: 1251 / 125, sumRate: 3753 / 125 });
    expect(window.get('rate', { last: '1m' })).toBeCloseTo(10, 0);
  });

  test.each([
    ['1m', 2],
    ['250ms', 8],
  ])('over %p divides by at least a second, or the span', (duration, rate) => {
    const window = new SlidingWindow({ duration, stats: ['rate'] });
    window.pushMany([1, 1], [T, T + 1]);
    expect(window.get('rate')).toBe(rate);
  });

  test.each([undefined, 'duration'])("in rolling is each key's window's, with rateOver %p", (rateOver) => {
    const { int } = seeded(3);
    const options = { duration: '20s', stats: ['rate', 'sumRate'], rateOver };
    let time = T;
    const times = Array.from({ length: 300 }, () => (time += int(0, 400)));
    const [values, by] = [times.map(() => int(0, 9)), times.map((_, i) => int(0, i >> 6))];
    const rolled = rolling(values, { ...options, times, by });
    const windows = [];
    by.forEach((key, i) => {
      (windows[key] ??= new SlidingWindow(options)).push(values[i], times[i]);
      for (const stat of options.stats) expect(rolled[stat][i]).toBeCloseTo(windows[key].get(stat), 9);
    });
  });
});

test.each([
  [undefined, { count: 2, sum: 10, min: 4, max: 6 }],
  ['propagate', { count: 3, sum: NaN, min: NaN, max: NaN }],
])('a NaN in a history with nan: %p gives %p', (nan, stats) => {
  const history = new TiltedHistory({ tiers: TIERS, nan });
  history.pushMany([4, NaN, 6], [T, T + 1, T + 2]);
  expect(history.query().stats).toEqual(stats);
});

describe('a stored object', () => {
  const windowOf = (more) => new SlidingWindow({ duration: '10s', stats: ['rate'], ...more });
  const historyOf = (more) => new TiltedHistory({ tiers: TIERS, ...more });
  const oldWindow = () => {
    const window = windowOf({ rateOver: 'duration' });
    window.push(1, T);
    return asReleased(window, { rateOver: undefined });
  };
  const oldHistory = () => asReleased(historyOf({ nan: 'propagate' }));

  test('keeps its meaning, however often it is saved again', () => {
    expect(restore(oldWindow().snapshot()).get('rate')).toBe(0.1);
    const history = restore(oldHistory().snapshot(), { tiers: { '1h': '8d', '1d': '1y' } });
    history.push(NaN, T);
    expect(history.query().stats.sum).toBeNaN();
  });

  test.each([
    ['rateOver', oldWindow, windowOf, 'elapsed'],
    ['nan', oldHistory, historyOf, 'skip'],
  ])('merges with one whose %s is unset, saved or not, and not with one that differs', (name, old, make, value) => {
    for (const unset of [make, () => restore(make().snapshot())]) {
      expect(() => old().merge(unset())).not.toThrow();
      expect(() => unset().merge(old())).not.toThrow();
    }
    expect(() => old().merge(make({ [name]: value }))).toBeRefused('OPTIONS_DIFFER', name);
  });

  test('whose rates were over the duration stands for all of it in a merge', () => {
    const window = windowOf();
    window.push(1, T);
    window.merge(oldWindow());
    expect(window.get('rate')).toBe(0.2);
  });

  test("with an abbreviation for its zone opens, and merges with that zone's own name", () => {
    const history = asReleased(historyOf({ timeZone: 'Asia/Dhaka' }), { timeZone: 'BST' });
    history.merge(historyOf({ timeZone: 'Asia/Dhaka' }));
    history.push(1, '2025-03-03 06:00');
    expect(restore(history.snapshot(), { tiers: TIERS }).now).toBe(T);
  });
});

describe('a timeZone', () => {
  test.each(['BST', 'AST', 'ist', ' PST '])('%p is refused', (timeZone) => {
    expect(() => new TiltedHistory({ tiers: TIERS, timeZone })).toBeRefused('INVALID_OPTION', 'Europe/London');
  });

  test.each(['utc', 'GMT', 'CET', 'EST', 'PRC', 'NZ', 'Japan'])('%p is in the tz database', (timeZone) => {
    expect(() => new TiltedHistory({ tiers: TIERS, timeZone })).not.toThrow();
  });
});

describe('an argument that would be ignored', () => {
  const options = { duration: '15m', stats: ['sum'] };
  const OF_ALL = { advance: [T], clear: [], snapshot: [] };
  const OF_ONE = { push: [1, T], pushPair: [1, 1, T], pushMany: [[1], [T]], pushPairs: [[1], [1], [T]] };
  const OF_KEYED = { keys: [], delete: ['a'], groups: [{}], top: ['sum', 1, {}] };
  const OF_WINDOW = { get: ['sum', {}], read: [{}], replaceLast: [1] };
  const OF_HISTORY = { query: [{}], series: [{}], layout: [] };
  const keyed = (calls) => Object.fromEntries(Object.entries(calls).map(([name, args]) => [name, ['a', ...args]]));

  test.each([
    [SlidingWindow, options, { ...OF_ONE, ...OF_WINDOW, pop: [1] }],
    [KeyedWindow, options, { ...keyed({ ...OF_ONE, ...OF_WINDOW }), ...OF_KEYED, readAll: [{}] }],
    [TiltedHistory, { tiers: TIERS }, { ...OF_ONE, ...OF_HISTORY }],
    [
      KeyedHistory,
      { tiers: TIERS },
      { ...keyed({ ...OF_ONE, ...OF_HISTORY }), ...OF_KEYED, queryAll: [{}], seriesAll: [{}] },
    ],
  ])('is refused by every method of %p, which changes nothing', (Class, given, calls) => {
    const object = new Class(given);
    object.push(...calls.push);
    const before = object.snapshot();
    for (const [name, args] of Object.entries({ ...OF_ALL, ...calls, pushRows: [[], {}], merge: [new Class(given)] })) {
      expect(() => object[name](...args, 'x')).toBeRefused('INVALID_ARGUMENT', `${name}(`);
    }
    expect(object.snapshot(undefined)).toEqual(before);
    expect(() => new Class(given, {})).toBeRefused('INVALID_ARGUMENT', 'one object');
    expect(() => restore(before, {}, {})).toBeRefused('INVALID_ARGUMENT');
    expect(() => object.dispose(new Event('unload'))).not.toThrow();
  });

  test('is answered with the right call', () => {
    expect(() => new KeyedWindow(options).clear('a')).toBeRefused('INVALID_ARGUMENT', 'delete(key)');
    expect(() => new SlidingWindow(options).read('1m')).toBeRefused('INVALID_OPTION', "{ last: '1m' }");
    expect(() => new TiltedHistory({ tiers: TIERS }).query(T, T)).toBeRefused('INVALID_ARGUMENT', '{ from, to }');
    expect(() => rolling([1], { size: 1, stats: ['sum'] }, {})).toBeRefused('INVALID_ARGUMENT', 'one object');
  });

  test('in get is heeded', () => {
    const [window, byKey] = [new SlidingWindow(options), new KeyedWindow(options)];
    window.pushMany([70, 2], [T, T + 600_000]);
    byKey.pushMany(['a', 'a'], [70, 2], [T, T + 600_000]);
    expect([window.get('sum', { last: '1m' }), byKey.get('a', 'sum', { last: '1m' })]).toEqual([2, 2]);
    expect(window.get('mean', { stats: ['mean'] })).toBe(36);
    expect(() => window.get('sum', { stats: ['mean'] })).toBeRefused('UNKNOWN_STAT');
    expect(() => window.get('sum', { lats: '1m' })).toBeRefused('UNKNOWN_OPTION', 'last');
  });
});

test('a last that is too fine for the times is refused', () => {
  const window = new KeyedWindow({ duration: '1m', stats: ['sum'] });
  window.push('a', 1, T);
  const last = 1e-5;
  for (const ask of [
    () => window.read('a', { last }),
    () => window.readAll({ last }),
    () => window.top('sum', 1, { last }),
  ]) {
    expect(ask).toBeRefused('INVALID_DURATION', 'last');
  }
  expect(window.get('a', 'sum', { last: 0.001 })).toBe(1);
});

describe.each([{ span: 5 }, { halfLife: '2s' }])('under decay %p', (decay) => {
  const stats = ['mean', 'std', 'covariance', 'correlation'];
  const times = Array.from({ length: 8000 }, (_, i) => T + 1000 * i);
  const [xs, ys] = [times.map((_, i) => i % 7), times.map((_, i) => (i % 7) + (i % 3))];
  const resultsOf = (values, length) => {
    const window = new SlidingWindow({ decay, stats });
    window.pushPairs(...[values, ys, times].map((column) => column.slice(0, length)));
    return restore(window.snapshot()).read();
  };

  test.each([1e155, -1e200, 1.7e308])('a spike of %p fades', (spike) => {
    const spiked = xs.with(9, spike);
    expect(resultsOf(spiked, 12).std / Math.abs(spike)).toBeCloseTo(resultsOf(xs.with(9, 1e100), 12).std / 1e100, 9);
    const [clean, faded] = [resultsOf(xs), resultsOf(spiked)];
    for (const stat of stats) expect(faded[stat]).toBeCloseTo(clean[stat], 9);
    expect(rolling(spiked, { decay, times, stats: ['std'] }).std.at(-1)).toBeCloseTo(clean.std, 9);
  });
});
