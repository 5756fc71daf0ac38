// The oracle holds the promises: sum and mean within 1e-15, variance and std within 1e-9, and exactly 0 when flat.
const { rolling, SlidingWindow, TiltedHistory } = require('windrow');
const { range } = require('./support/data.cjs');
require('./support/matchers.cjs');
const { seeded } = require('./support/random.cjs');

const STATS = ['sum', 'mean', 'variance', 'std'];
const asEvents = (values) => Array.from(values, (x) => ({ x }));

function streamed(values, stats, options, rows) {
  const window = new SlidingWindow({ stats, ...options });
  const wanted = new Set(rows);
  const reads = [];
  values.forEach((value, row) => {
    window.push(value, options.duration && row);
    const read = window.read();
    if (wanted.has(row)) reads.push(read);
  });
  window.dispose();
  return reads;
}

function rolled(values, stats, options, rows) {
  const columns = rolling(values, { stats, ...options });
  return rows.map((row) => Object.fromEntries(stats.map((stat) => [stat, columns[stat][row]])));
}

/** Each gives the statistics at `rows`, for a window of `size` values. */
const PATHS = {
  'two stacks': (values, stats, size, rows) => streamed(values, stats, { size }, rows),
  DABA: (values, stats, size, rows) => streamed(values, stats, { size, algorithm: 'daba' }, rows),
  'a time window': (values, stats, size, rows) => streamed(values, stats, { duration: size }, rows),
  pushMany(values, stats, size, rows) {
    const window = new SlidingWindow({ stats, size });
    return rows.map((row, i) => (window.pushMany(values.subarray(i && rows[i - 1] + 1, row + 1)), window.read()));
  },
  'rolling by size': (values, stats, size, rows) => rolled(values, stats, { size }, rows),
  'rolling by duration': (values, stats, size, rows) =>
    rolled(values, stats, { duration: size, times: values.map((_, i) => i) }, rows),
};

describe.each(Object.entries(PATHS))('through %s', (_, path) => {
  function verify(list, size, rows = range(list.length), choices = [STATS, ['sum'], ['mean'], ['std']]) {
    const values = Float64Array.from(list);
    for (const stats of choices) {
      path(values, stats, size, rows).forEach((read, i) => {
        const held = values.subarray(Math.max(0, rows[i] + 1 - size), rows[i] + 1);
        expect(read).toBeStatsOf(asEvents(held), { stats }, `row ${rows[i]}`);
      });
    }
  }

  test.each([1e20, -1e100, NaN, Infinity])('%p leaves no trace, wherever it falls', (odd) => {
    const random = seeded(1);
    verify(
      range(200, (i) => (i % 23 === 0 ? odd : random())),
      8,
    );
  });

  test('sums that cancel keep their small part', () => {
    const random = seeded(2);
    verify(
      range(200, (i) => [1e15, random(), -1e15, random() / 1000][i % 4]),
      20,
    );
  });

  test('a flat window has a variance of exactly 0, whatever came before', () => {
    const random = seeded(3);
    const flat = (i) => [0.1, 1e9 + 0.1, -1 / 3, 1e-7][Math.floor(i / 60)];
    verify(
      range(240, (i) => (i % 60 < 20 ? random() * 1e8 : flat(i))),
      19,
    );
  });

  test('values that differ only in their last bits keep their variance', () => {
    const random = seeded(4);
    verify(
      range(200, () => 2 ** 40 + random.int(0, 3) / 2 ** 12),
      30,
    );
  });

  test.each([1e-140, 1e140])('values near %p keep their precision', (scale) => {
    const random = seeded(5);
    verify(
      range(100, () => scale * (1 + random())),
      20,
    );
  });

  test('1e9 plus noise keeps its variance in a window of thousands', () => {
    const random = seeded(6);
    verify(
      range(16_000, () => 1e9 + random()),
      5000,
      [1, 4999, 5000, 7777, 10_000, 15_999],
    );
  });

  test('a long window is right before, with and after a spike that starts a block', () => {
    const [random, size] = [seeded(7), 100_000];
    const values = range(2.2 * size, (i) => (i === size ? 1e7 : 0.1 + random()));
    verify(values, size, [size - 1, 2 * size - 1, 2 * size], [['mean', 'std']]);
  });

  test('two spikes that cancel keep the sum of a long window between them', () => {
    const size = 100_000;
    const values = range(2 * size, (i) => [1e20, -1e20][[0, size - 1].indexOf(i % size)] ?? 5000.1);
    verify(values, size, [size - 1, 2 * size - 1], [['sum']]);
  });

  test('skew and kurtosis are as stable as the variance', () => {
    const random = seeded(8);
    const values = range(6000, (i) => (i === 2000 ? 1e20 : 1e9 + random() ** 3));
    verify(values, 2000, [3, 1999, 2500, 4000, 5999], [['skew', 'kurtosis']]);
  });
});

test('a regression on epoch milliseconds keeps its slope', () => {
  const random = seeded(9);
  const stats = ['covariance', 'correlation', 'slope', 'intercept'];
  const events = range(3000, (i) => ({ x: 1.7e12 + i, y: 1e9 + i / 100 + random() }));
  const [xs, y] = [events.map((event) => event.x), events.map((event) => event.y)];
  const window = new SlidingWindow({ stats, size: 700 });
  window.pushPairs(xs, y);
  expect(window.read()).toBeStatsOf(events.slice(-700), { stats });
  expect(rolled(xs, stats, { size: 700, y }, [2999])[0]).toBeStatsOf(events.slice(-700), { stats });
});

test.each([
  [
    'a history',
    (stats) => new TiltedHistory({ stats, partition: 100, retain: '1h', drawers: 2 }),
    (h) => h.query().stats,
  ],
  ['a step window', (stats) => new SlidingWindow({ stats, step: 100, duration: '1m' }), (window) => window.read()],
])('%s keeps the same promises as it merges', (_, create, read) => {
  const random = seeded(10);
  for (const valueAt of [() => 1e9 + random(), () => 0.1, (i) => [1e12, random(), -1e12, random()][i % 4]]) {
    for (const stats of [
      ['count', 'sum', 'min', 'max'],
      [...STATS, 'skew'],
    ]) {
      const [values, target] = [Float64Array.from(range(20_000, valueAt)), create(stats)];
      target.pushMany(values, range(values.length));
      expect(read(target)).toBeStatsOf(asEvents(values), { stats });
    }
  }
});

test('huge values that cancel in turn do not overflow in a batch', () => {
  const window = new SlidingWindow({ size: 8, stats: ['sum'] });
  window.pushMany([1e308, -1e308, 1e308, -1e308, 0, 0, 0, 5]);
  expect(window.get('sum')).toBe(5);
});

test.each([512, 32_768])('small terms survive between runs of %i that cancel', (run) => {
  const cycle = [...Array(run).fill(1), ...Array(2 * run).fill(3.3e-15), ...Array(run).fill(-1)];
  const [values, exact, options] = [
    [...cycle, ...cycle, ...cycle],
    2 * run * 3.3e-15,
    { size: 4 * run, stats: ['sum'] },
  ];
  const window = new SlidingWindow(options);
  for (const sums of [values.map((x) => (window.push(x), window.get('sum'))), rolling(values, options).sum]) {
    const worst = sums.slice(cycle.length).reduce((most, sum) => Math.max(most, Math.abs(sum - exact)), 0);
    expect(worst).toBeLessThanOrEqual(1e-25 + 1e-15 * exact);
  }
});
