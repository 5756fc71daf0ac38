// `weightedStd`, and averages with a `seed`.
const { Cube, KeyedHistory, KeyedWindow, restore, rolling, SlidingWindow } = require('windrow');
const { range, START } = require('./support/data.cjs');
require('./support/matchers.cjs');
const { seeded } = require('./support/random.cjs');

/** Of whole numbers, in exact arithmetic. */
function weightedStd(pairs) {
  const total = (term) => pairs.reduce((sum, [x, w]) => sum + BigInt(w) * term(BigInt(x)), 0n);
  const [weight, sum, squares] = [total(() => 1n), total((x) => x), total((x) => x * x)];
  return Math.sqrt(Number(weight * squares - sum * sum)) / Number(weight);
}

describe.each([
  ['ordinary pairs', (random) => [random.int(-999, 999), random.int(1, 9)]],
  ['an offset of 1e15', (random) => [1e15 + random.int(0, 99), random.int(1, 9)]],
  ['weights of all sizes, and of none', (random) => [1e9 + random.int(0, 99), Math.floor(10 ** random.int(-1, 14))]],
  ['light outliers', (random) => (random() < 0.1 ? [1e12, 1] : [random.int(0, 99), 1e24])],
  ['a constant', (random) => [1e9 + 1, random.int(1, 9)]],
])('weightedStd of %s', (_, shape) => {
  const random = seeded(1);
  const pairs = range(300, () => shape(random));
  const [xs, ys, times] = [pairs.map(([x]) => x), pairs.map(([, w]) => w), range(300, (i) => START + i)];
  const keys = range(300, (i) => i % 7);
  const stats = ['weightedStd'];
  const errorOf = (actual, some) =>
    Object.is(actual, weightedStd(some)) ? 0 : Math.abs(actual / weightedStd(some) - 1);

  test('is right to 1e-13 in a window and in rolling', () => {
    const window = new SlidingWindow({ size: 40, stats });
    const rolled = [{ size: 40 }, { duration: 40, times }].map(
      (it) => rolling(xs, { ...it, y: ys, stats }).weightedStd,
    );
    const errors = pairs.flatMap(([x, w], i) => {
      window.pushPair(x, w);
      const results = [window.get('weightedStd'), ...rolled.map((column) => column[i])];
      return results.map((result) => errorOf(result, pairs.slice(Math.max(i - 39, 0), i + 1)));
    });
    expect(Math.max(...errors)).toBeLessThan(1e-13);
  });

  test('is right to 1e-13 across keys, panes and cells', () => {
    const panes = new KeyedWindow({ duration: 1000, step: 10, stats });
    const history = new KeyedHistory({ partition: 4, retain: 1000, drawers: 2, stats });
    for (const target of [panes, history]) target.pushPairs(keys, xs, ys, times);
    const cube = new Cube({ dimensions: ['key'], measures: { band: 'weightedStd(x, w)' }, size: 300 });
    cube.pushMany(pairs.map(([x, w], i) => ({ x, w, key: keys[i] })));
    const results = [
      panes.readAll().weightedStd,
      restore(history.snapshot()).queryAll().stats.weightedStd,
      cube.total().band,
    ];
    expect(Math.max(...results.map((result) => errorOf(result, pairs)))).toBeLessThan(1e-13);
  });
});

describe.each([1, 2, 14])('an average with a seed of %i', (seed) => {
  const alpha = 1 / 14;
  const decay = { alpha, adjust: false, seed };
  const random = seeded(seed);
  const values = range(60, () => 1e6 + random());

  function averages(xs) {
    let average = NaN;
    return xs.map(
      (x, i) =>
        (average = i < seed ? xs.slice(0, i + 1).reduce((a, b) => a + b) / (i + 1) : average + alpha * (x - average)),
    );
  }

  test('starts as the plain mean, for each key of rolling and of a cube', () => {
    const by = range(120, (i) => i % 2);
    const [both, expected] = [values, averages(values)].map((list) => list.flatMap((x) => [x, -x]));
    expect([...rolling(both, { decay, by, stats: ['mean'] }).mean]).toEqualToRounding(expected);
    const cube = new Cube({ decay, dimensions: ['key'], measures: { average: 'mean(x)' } });
    const read = (x, i) => (cube.push({ x, key: by[i] }), cube.rows()[by[i]].average);
    expect(both.map(read)).toEqualToRounding(expected);
  });

  test('counts no missing value toward it, nor one that was replaced, through snapshots', () => {
    let window = new SlidingWindow({ decay, stats: ['mean'] });
    const means = values.map((x, i) => {
      if (i < seed) window.push(null);
      window.push(1e20);
      window = restore(window.snapshot());
      window.replaceLast(x);
      return window.get('mean');
    });
    expect(means).toEqualToRounding(averages(values));
  });
});

test('while it is being seeded, the variance is the plain one', () => {
  const { variance } = rolling([2, 4, 9], { decay: { span: 3, adjust: false, seed: 3 }, stats: ['variance'] });
  expect([...variance]).toEqualToRounding([NaN, 2, 13]);
});

test.each([
  [{ span: 3, seed: 3 }, 'adjust: false'],
  [{ span: 3, adjust: false, seed: 0 }, 'seed'],
  [{ halfLife: '1s', adjust: false, seed: 3 }, 'halfLife'],
])('a decay of %j is refused', (decay, words) => {
  expect(() => new SlidingWindow({ decay, stats: ['mean'] })).toBeRefused('INVALID_OPTION', words);
});
