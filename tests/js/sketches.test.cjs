const { SlidingWindow, TiltedHistory } = require('windrow');
const { range } = require('./support/data.cjs');
require('./support/matchers.cjs');
const { seeded } = require('./support/random.cjs');

/** Each gives the statistics of `values`, having first been through others that must leave no trace. */
const HOLDERS = {
  'a window'(values, options) {
    const window = new SlidingWindow({ ...options, size: values.length });
    window.pushMany(range(values.length >> 1, (i) => 1e9 + i));
    window.read();
    window.pushMany(values);
    return [window.read(), window];
  },
  'merged panes'(values, options) {
    const window = new SlidingWindow({ ...options, duration: 40, step: 1 });
    window.push(1e9, -99);
    window.pushMany(
      values,
      values.map((_, i) => i % 40),
    );
    return [window.read(), window];
  },
  'merged histories'(values, options) {
    const [history, other] = [0, 1].map(
      () => new TiltedHistory({ ...options, partition: 1, retain: 1000, drawers: 2 }),
    );
    values.forEach((value, i) => (i % 3 ? history : other).push(value, (900 * i) / values.length));
    history.merge(other);
    other.dispose();
    return [history.query().stats, history];
  },
};

const DISTRIBUTIONS = {
  'a heavy tail': (random) => 1 / random() ** 2,
  'zeros and both signs': (random) => random.pick([-1, 0, 1]) * random() * 100,
  'only negatives': (random) => -1 - random(),
  'small values beside 1e20': (random) => (random() < 0.05 ? 1e20 : random() / 1000),
  'the whole range of doubles': (random) => random.pick([-1, 1]) * 10 ** (616 * random() - 308),
  'the edges of the doubles': (random) => random.pick([5e-324, 3e-320, 1, Number.MAX_VALUE, -Infinity, Infinity]),
};

describe.each(Object.entries(HOLDERS))('in %s', (_, hold) => {
  function statsOf(values, options) {
    const [stats, holder] = hold(values, options);
    holder.dispose();
    return stats;
  }

  test.each(Object.entries(DISTRIBUTIONS))('quantiles of %s are within the accuracy', (__, draw) => {
    const stats = [0, 0.78125, 25, 50, 75, 93.75, 99.21875, 100].map((percent) => `approxP${percent}`);
    for (let seed = 0; seed < 36; seed++) {
      const random = seeded(seed);
      const values = range([1, 2, 3, 10, 17, 100, 300, 1500, 6000][seed % 9], () => draw(random));
      const options = { stats, accuracy: [undefined, 0.0001, 0.05, 0.5][seed % 4] };
      expect(statsOf(values, options)).toBeStatsOf(
        values.map((x) => ({ x })),
        options,
        `seed ${seed}`,
      );
    }
  });

  describe.each([
    ['consecutive integers', (seed, i) => seed * 1e6 + i],
    ['similar strings', (seed, i) => `user-${seed}-${i}`],
  ])('approxDistinct of %s', (__, item) => {
    test.each([
      [14, 200, 30],
      [14, 30_000, 10],
      [10, 2600, 40],
      [8, 5000, 40],
    ])('at precision %i and %i items has the standard error and no bias', (precision, count, seeds) => {
      const errors = range(seeds, (seed) => {
        const values = range(count * 1.2, (i) => item(seed, i % count));
        return statsOf(values, { stats: ['approxDistinct'], precision }).approxDistinct / count - 1;
      });
      const standard = 1.04 / 2 ** (precision / 2);
      const mean = (list) => list.reduce((a, b) => a + b) / seeds;
      expect(Math.sqrt(mean(errors.map((error) => error ** 2)))).toBeLessThan(1.6 * standard);
      expect(Math.abs(mean(errors))).toBeLessThan((3.5 * standard) / Math.sqrt(seeds));
    });
  });

  test('a handful of items is counted exactly', () => {
    const counts = range(
      8,
      (i) =>
        statsOf(
          range(40, (j) => j % (i + 1)),
          { stats: ['approxDistinct'] },
        ).approxDistinct,
    );
    expect(counts).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
  });
});

test('a sketch gives the same answer however its parts were merged', () => {
  const values = range(20_000, seeded(1));
  const answers = Object.values(HOLDERS).map((hold) => hold(values, { stats: ['approxP90', 'approxDistinct'] })[0]);
  expect(answers.slice(1)).toEqual([answers[0], answers[0]]);
});
