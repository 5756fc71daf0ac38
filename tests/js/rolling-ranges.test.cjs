// Windows that the block kernels do not take go in batches. Each batch's values choose between the vector scans and two
// stacks, so these inputs change character along the way, and every row is checked.
const { rolling, SlidingWindow } = require('windrow');
const { range } = require('./support/data.cjs');
const { rowsThatDiffer } = require('./support/pandas.cjs');
const { seeded } = require('./support/random.cjs');

const LISTS = [
  ['count', 'sum', 'mean', 'sumRate', 'min', 'max', 'variance', 'std', 'sem'],
  ['first', 'last', 'timeOfMax', 'covariance', 'weightedMean', 'median', 'approxP90'],
];

/** What a window for each key reads after each row, under DABA, which shares no code with `rolling`. */
function streamed(values, { by, y, times, ...options }) {
  const windows = new Map();
  const reads = values.map((value, row) => {
    const key = by?.[row];
    if (!windows.has(key)) windows.set(key, new SlidingWindow({ ...options, algorithm: 'daba' }));
    windows.get(key).pushPair(value, y[row], times?.[row] ?? row);
    return windows.get(key).read();
  });
  for (const window of windows.values()) window.dispose();
  return reads;
}

function verify(values, options) {
  const reads = streamed(values, options);
  const columns = rolling(values, options);
  const finite = (x) => Math.max(-1e300, Math.min(x, 1e300));
  for (const stat of options.stats) {
    const expected = reads.map((read) => finite(read[stat]));
    expect([stat, ...rowsThatDiffer(columns[stat].map(finite), expected).slice(0, 3)]).toEqual([stat]);
  }
}

function inputs(length, oddity) {
  const random = seeded(length);
  let time = 0;
  // Bursts of equal times, and now and then a silence that empties every window.
  const step = () => (random() < 2e-5 ? 1e6 : random() < 0.01 ? 30 : random.int(0, 2));
  const isOdd = (i) => Math.floor(i / 9000) % 3 === 1 && random() < 0.002;
  return {
    random,
    values: range(length, (i) => (isOdd(i) ? oddity(random) : 1e6 + random())),
    y: range(length, () => (random() < 0.05 ? null : random())),
    times: range(length, () => (time += step())),
  };
}

const ODDITIES = [
  ['missing values', () => null],
  ['NaN, infinities and spikes', (random) => random.pick([null, NaN, Infinity, 1e20, 1e-20, -0])],
];

describe.each(ODDITIES)('with stretches of %s', (_, oddity) => {
  test.each([3, 700, 6000, 30_000])('a duration of %i is right at every row', (duration) => {
    const { values, y, times } = inputs(40_000, oddity);
    for (const stats of LISTS) verify(values, { stats, duration, y, times });
  });

  test.each([3, 40, 1500])('%i keys are right by size, by duration and by both', (keys) => {
    const { random, values, y, times } = inputs(20_000, oddity);
    const by = range(values.length, () => random.int(1, keys));
    verify(values, { stats: ['sum', 'max', 'sem', 'median', 'first'], size: 50, by, y });
    verify(values, { stats: LISTS[0], duration: 5000, by: by.map(String), y, times });
    verify(values, { stats: ['mean', 'last'], size: 20, duration: 900, by, y, times });
  });
});

test('the block kernels serve groups of any lengths, with minCount', () => {
  const random = seeded(1);
  const values = range(30_000, random);
  const by = range(values.length, (i) => (i % 5000 === 0 ? i + 0.5 : random.pick(['a', 'a', 'a', 7, '7', -1])));
  for (const [size, minCount] of [
    [3, 2],
    [5000, 0],
    [5000, 5000],
    [40, 41],
  ]) {
    const options = { size, minCount, stats: ['median', 'count', 'mean', 'std', 'min'] };
    const columns = rolling(values, { ...options, by });
    for (const key of new Set(by)) {
      const ofKey = (column) => column.filter((_, row) => by[row] === key);
      const alone = rolling(ofKey(values), options);
      for (const stat of options.stats) expect(rowsThatDiffer(ofKey(columns[stat]), alone[stat])).toEqual([]);
    }
  }
});

test('0 and -0 are one key, however many rows there are', () => {
  const by = range(60_000, (i) => [0, -0, '0'][i % 3]);
  expect([...rolling(by, { size: 1e5, by, stats: ['count'] }).count.slice(-2)]).toEqual([40_000, 20_000]);
});
