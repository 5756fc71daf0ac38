const { SlidingWindow } = require('windrow');
const { orderedEvents, range, SHAPES, withOddities } = require('./support/data.cjs');
require('./support/matchers.cjs');
const { pushInRuns, pushOne } = require('./support/push.cjs');
const { seeded } = require('./support/random.cjs');
const { BASIC, EVERY, PAIRS, QUANTILES, RATES, SHAPE, UNTIMED, without } = require('./support/stat-names.cjs');
const { WindowModel } = require('./support/window-model.cjs');

function statsOf(values, stats, options) {
  const window = new SlidingWindow({ stats, ...options });
  window.pushMany(values);
  return window.read();
}

function pairStatsOf(xs, ys, options) {
  const window = new SlidingWindow({ stats: ['count', ...PAIRS], ...options });
  window.pushPairs(xs, ys);
  return window.read();
}

describe('answers worked out on paper', () => {
  const values = [4, 2, 9, 4, 5, 4, 7, 5];

  test('sums, extremes and moments', () => {
    expect(statsOf(values, [...BASIC, ...SHAPE])).toEqualToRounding({
      count: 8,
      sum: 40,
      mean: 5,
      min: 2,
      max: 9,
      first: 4,
      last: 5,
      variance: 32 / 7,
      std: Math.sqrt(32 / 7),
      skew: ((42 / 64) * Math.sqrt(56)) / 6,
      kurtosis: 0.940625,
      timeOfMin: 1,
      timeOfMax: 2,
    });
  });

  test('ddof 0 gives the variance of the population', () => {
    expect(statsOf(values, ['variance', 'std'], { ddof: 0 })).toEqual({ variance: 4, std: 2 });
  });

  test.each([
    ['linear', 17.5, 25],
    ['lower', 10, 20],
    ['higher', 20, 30],
    ['nearest', 20, 30],
    ['midpoint', 15, 25],
  ])('%s interpolation', (interpolation, p25, median) => {
    expect(statsOf([40, 10, 30, 20], ['p25', 'median'], { interpolation })).toEqual({ p25, median });
  });

  test('a percentile may have a fraction', () => {
    expect(statsOf(range(2001), ['p99.9', 'p0.05'])).toEqualToRounding({ 'p99.9': 1998, 'p0.05': 1 });
  });

  test('topK goes by count, then numbers before strings, ascending', () => {
    const { topK, distinct } = statsOf(['b', 'a', '7', 7, 'z', 'z', 3], ['topK', 'distinct'], { k: 5 });
    expect(topK.map(({ value, count }) => [value, count])).toEqual([
      ['z', 2],
      [3, 1],
      [7, 1],
      ['7', 1],
      ['a', 1],
    ]);
    expect(distinct).toBe(6);
  });

  test('zero and minus zero are one item, and so are all NaNs', () => {
    expect(statsOf([0, -0, NaN, -NaN], ['distinct', 'approxDistinct'])).toEqual({ distinct: 2, approxDistinct: 2 });
  });

  test('pairs on a line, leaving out those with a side missing', () => {
    expect(pairStatsOf([1, 2, 8, null, 3], [5, 7, null, 4, 9])).toEqualToRounding({
      count: 4,
      covariance: 2,
      correlation: 1,
      slope: 2,
      intercept: 3,
      weightedMean: 46 / 21,
      sumY: 21,
      sumXY: 46,
    });
  });

  test('correlation is NaN when a side is constant, and never leaves [-1, 1]', () => {
    expect(pairStatsOf([1, 2, 3], [0.1, 0.1, 0.1])).toMatchObject({ correlation: NaN, slope: 0, covariance: 0 });
    expect(pairStatsOf([0.1, 0.1, 0.1], [1, 2, 3])).toMatchObject({ correlation: NaN, slope: NaN });
    const random = seeded(1);
    for (let i = 0; i < 200; i++) {
      const [xs, slope] = [range(5, random), random() - 0.5];
      const ys = xs.map((x) => slope * x);
      expect(Math.abs(pairStatsOf(xs, ys).correlation)).toBeLessThanOrEqual(1);
    }
  });

  test('timeWeightedMean holds each value until the next, the one from before the window included', () => {
    const window = new SlidingWindow({ stats: ['timeWeightedMean', 'rate'], duration: '10s' });
    window.pushMany([10, null, 20], [0, 1000, 4000]);
    window.advance(8000);
    expect(window.read()).toEqual({ timeWeightedMean: 15, rate: 0.25 });
    window.advance(12_000);
    expect(window.read()).toEqual({ timeWeightedMean: 18, rate: 0.1 });
    window.advance(1e9);
    expect(window.read()).toEqual({ timeWeightedMean: 20, rate: 0 });
  });

  test('with no values, counts and sums are 0, topK is empty and the rest are NaN', () => {
    const zero = ['sumRate', 'count', 'sum', 'sumY', 'sumXY', 'distinct', 'approxDistinct', 'rate'];
    const empty = { ...Object.fromEntries(EVERY.map((stat) => [stat, zero.includes(stat) ? 0 : NaN])), topK: [] };
    const window = new SlidingWindow({ stats: EVERY, duration: 10 });
    expect(window.read()).toEqual(empty);
    window.pushPair(null, null, 0);
    expect(window.read()).toEqual(empty);
  });

  test('infinities follow IEEE 754', () => {
    const stats = ['sum', 'mean', 'max', 'variance', 'p0'];
    const [sum, mean, max] = [Infinity, Infinity, Infinity];
    expect(statsOf([1, Infinity], stats)).toEqual({ sum, mean, max, variance: NaN, p0: 1 });
    expect(statsOf([-Infinity, Infinity], stats)).toEqual({ sum: NaN, mean: NaN, max, variance: NaN, p0: -Infinity });
    expect(statsOf([1e308, 1e308], ['sum'])).toEqual({ sum });
  });
});

describe.each(['two-stacks', 'daba'])('a %s window equals recomputation', (algorithm) => {
  function follow(options, { shape, length = 150, seed = 1 }) {
    const random = seeded(seed);
    const window = new SlidingWindow({ ...options, algorithm });
    const model = new WindowModel(options);
    const events = orderedEvents(random, length, { shape }).map((e) => (options.duration ? e : { x: e.x, y: e.y }));
    pushInRuns(random, window, options.stats, events, 5, (run, pushed) => {
      run.forEach((event) => model.push(event));
      model.verify(window.read(), `after ${pushed} events`);
    });
    expect(window.length).toBe(model.events.length);
  }

  test.each(Object.entries(SHAPES))('for all statistics together, on %s', (_, shape) => {
    for (const size of [1, 2, 5, 40]) follow({ stats: UNTIMED, size }, { shape });
    follow({ stats: EVERY, duration: 300 }, { shape });
  });

  test.each(without(EVERY, 'timeWeightedMean'))('for %s alone, among NaNs, infinities and spikes', (stat) => {
    const shape = withOddities(0.04);
    for (const size of RATES.includes(stat) ? [] : [3, 24]) follow({ stats: [stat], size }, { shape, length: 300 });
    follow({ stats: [stat], duration: 200 }, { shape, length: 300 });
  });

  test('for random choices of statistics', () => {
    const random = seeded(2);
    for (let seed = 0; seed < 60; seed++) {
      const stats = random.shuffled(seed % 2 ? BASIC : UNTIMED).slice(0, random.int(2, 5));
      follow({ stats, size: random.int(1, 40) }, { shape: withOddities(0.02), seed });
    }
  });

  test("with nan: 'skip'", () => {
    const shape = (random) => (random() < 0.3 ? NaN : random());
    follow({ stats: UNTIMED, size: 6, nan: 'skip' }, { shape });
    follow({ stats: ['count', 'mean', 'max'], size: 30, nan: 'skip' }, { shape });
  });

  test.each([0, 2])('with ddof %i', (ddof) => follow({ stats: ['variance', 'std', 'covariance'], size: 4, ddof }, {}));

  test.each(['lower', 'higher', 'nearest', 'midpoint'])('with %s interpolation', (interpolation) => {
    follow({ stats: QUANTILES, size: 21, interpolation }, { shape: withOddities(0.03) });
  });

  test('for strings as items', () => {
    const shape = (random) => random.pick(['a', 'b', ' b', '1', 1, '1.0', 'é', '__proto__', '\ud800', null]);
    follow({ stats: ['count', 'distinct', 'topK', 'approxDistinct'], size: 12, k: 4 }, { shape });
    const rare = (random) => `user-${random.int(0, 400)}`;
    follow({ stats: ['distinct', 'topK', 'rate'], duration: 500 }, { shape: rare, length: 3000 });
  });

  test('whether a statistic comes from get or from read', () => {
    const window = new SlidingWindow({ stats: EVERY, duration: 200, algorithm });
    const model = new WindowModel({ stats: EVERY, duration: 200 });
    for (const event of orderedEvents(seeded(3), 80)) {
      pushOne(window, EVERY, event);
      model.push(event);
      model.verify(Object.fromEntries(EVERY.map((stat) => [stat, window.get(stat)])));
    }
  });
});

test('read gives a new plain object with just the statistics asked for, in their order', () => {
  const window = new SlidingWindow({ stats: ['max', 'count', 'p50'], size: 3 });
  window.push(1);
  const first = window.read();
  window.push(5);
  expect(Object.entries(window.read())).toEqual([
    ['max', 5],
    ['count', 2],
    ['p50', 3],
  ]);
  expect(first).toStrictEqual({ max: 1, count: 1, p50: 1 });
});

test('windows used in turn do not disturb each other', () => {
  const random = seeded(4);
  const pairs = [['mean'], ['max'], ['std', 'sum'], ['median'], ['distinct'], ['mean']].map((stats, i) => {
    const options = { stats, size: 10 + 7 * i };
    return [new SlidingWindow(options), new WindowModel(options)];
  });
  for (let i = 0; i < 20_000; i++) {
    const [[window, model], x] = [random.pick(pairs), random()];
    window.push(x);
    model.push({ x });
    if (random() < 0.02) model.verify(window.read(), `step ${i}`);
  }
});
