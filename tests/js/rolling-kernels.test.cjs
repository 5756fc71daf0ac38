// The kernels work on blocks of one window, in pairs, and the arrays cross into the module in pieces. Every row is
// checked, at sizes and lengths that leave odd remainders for all three.
const { rolling, SlidingWindow } = require('windrow');
const { range } = require('./support/data.cjs');
require('./support/matchers.cjs');
const { seeded } = require('./support/random.cjs');

const { abs } = Math;
const { isNaN } = Number;

/** Twice what each may be off from the exact answer. */
const TOLERANCE = { sum: 2e-15, mean: 2e-15, min: 0, max: 0, variance: 2e-9, std: 2e-9, median: 1e-15, p90: 1e-11 };
const STATS = Object.keys(TOLERANCE);

function firstDifference(actual, expected, tolerance) {
  const same = (a, b) => a === b || (isNaN(a) && isNaN(b)) || abs(a - b) <= tolerance * Math.min(abs(a), abs(b));
  const row = expected.findIndex((value, i) => value !== actual[i] && !same(actual[i], value));
  return row < 0 ? undefined : `row ${row} is ${actual[row]}, not ${expected[row]}`;
}

/** DABA shares no code with the kernels. The oracle vouches for its last row. */
function streamed(values, size) {
  const window = new SlidingWindow({ stats: STATS, size, algorithm: 'daba' });
  const reads = Array.from(values, (value) => (window.push(value), window.read()));
  expect(window.read()).toBeStatsOf(
    Array.from(values.slice(-size), (x) => ({ x })),
    { stats: STATS },
  );
  window.dispose();
  return Object.fromEntries(STATS.map((stat) => [stat, reads.map((read) => read[stat])]));
}

function verify(values, size, lengths = [values.length]) {
  const expected = streamed(values, size);
  const wrong = lengths.flatMap((length) =>
    [STATS, ...STATS.map((stat) => [stat])].flatMap((stats) => {
      const columns = rolling(values.subarray(0, length), { size, stats });
      return stats.flatMap((stat) => {
        const difference = firstDifference(columns[stat], expected[stat].slice(0, length), TOLERANCE[stat]);
        return difference ? `${stat} among ${stats.length}, on ${length} values: ${difference}` : [];
      });
    }),
  );
  expect(wrong.slice(0, 5)).toEqual([]);
}

const column = (length, valueAt) => Float64Array.from(range(length, valueAt));

test.each([1, 2, 3, 4, 5, 7, 8, 15, 16, 17, 33])('a window of %i is right at every short length', (size) => {
  verify(column(5 * size + 3, seeded(size)), size, range(5 * size + 4));
});

test.each([2, 3, 31, 999, 1024, 2049, 4096, 8191, 16_385, 39_999, 50_000])(
  'a window of %i is right across pieces',
  (size) => {
    verify(column(40_001, seeded(size)), size, [8192, 32_769, 40_001]);
  },
);

test.each([2, 9, 100, 3000])('a window of %i forgets NaNs, infinities and spikes on the very next row', (size) => {
  const random = seeded(size);
  const odd = () => random.pick([NaN, Infinity, -Infinity, 1e20]);
  verify(
    column(30_000, () => (random() < 0.4 / size ? odd() : random())),
    size,
  );
});

test.each([
  ['rising', (i) => i],
  ['falling', (i) => -i],
  ['sawtooth', (i) => i % 101],
  ['stepped', (i) => 0.1 * Math.floor(i / 250)],
])('%s values are right', (_, valueAt) => verify(column(20_000, valueAt), 100));

// A look at each piece chooses between a quick kernel and a careful one, so these change character along the way.
test.each([
  ['both signs', (random) => random() - 0.5],
  ['sizes too far apart for exact sums', (random) => 10 ** (random() * 60 - 30)],
  ['zeros of both signs', (random) => random.pick([0, -0, 1, -1])],
  ['subnormals', (random) => random.int(0, 1000) * Number.MIN_VALUE],
  ['close clusters', (random) => random.pick([1, 1e6]) + random.int(0, 40) * 2 ** -30],
  ['a few repeated values', (random) => random.int(1, 3)],
])('a stretch of %s among ordinary values is right', (_, valueAt) => {
  const random = seeded(1);
  const values = column(30_000, (i) => (i > 9000 && i < 21_000 ? valueAt(random) : random()));
  for (const size of [6, 500]) verify(values, size);
});

test('min and max tell the two zeros apart', () => {
  expect(rolling([0, 0, -0, 0, 0, -0, -0, -0], { size: 2, stats: ['min', 'max'] })).toStrictEqual({
    min: Float64Array.of(0, 0, -0, -0, 0, -0, -0, -0),
    max: Float64Array.of(0, 0, 0, 0, 0, 0, -0, -0),
  });
});

test.each(['linear', 'lower', 'higher', 'nearest', 'midpoint'])(
  '%s quantiles are those of a window',
  (interpolation) => {
    const values = column(3000, seeded(1));
    for (const size of [1, 2, 10, 257]) {
      const options = { size, stats: ['p0', 'p12.5', 'median', 'p99', 'p100'], interpolation };
      const columns = rolling(values, options);
      const window = new SlidingWindow(options);
      const reads = Array.from(values, (value) => (window.push(value), window.read()));
      for (const stat of options.stats) expect([...columns[stat]]).toEqual(reads.map((read) => read[stat]));
    }
  },
);

test('the input is left as it was, and may be a view into a larger buffer or of another type', () => {
  const whole = column(101, (i) => (i * 37) % 50);
  const values = whole.subarray(1);
  const expected = rolling([...values], { size: 7, stats: STATS });
  for (const input of [
    values,
    Float32Array.from(values),
    Uint8Array.from(values),
    BigInt64Array.from(values, BigInt),
  ]) {
    expect(rolling(input, { size: 7, stats: STATS })).toEqualToRounding(expected);
  }
  expect(whole).toEqual(column(101, (i) => (i * 37) % 50));
});
