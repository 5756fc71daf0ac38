const fc = require('fast-check');
const { rolling } = require('windrow');
const {
  columnOf,
  orderedEvents,
  range,
  SHAPES,
  withIndexAsTime,
  withKeys,
  withOddities,
} = require('./support/data.cjs');
require('./support/matchers.cjs');
const { takesPairs } = require('./support/push.cjs');
const { seeded } = require('./support/random.cjs');
const { BASIC, QUANTILES, UNTIMED, without } = require('./support/stat-names.cjs');

const BY_SIZE = without(UNTIMED, 'topK');
const BY_DURATION = [...BY_SIZE, 'rate'];
const CLOSED = ['right', 'left', 'both', 'neither'];

/** The events in the window of `group[row]`, by the rules of pandas. */
function windowAt(group, row, { size, duration, center, closed = 'right' }) {
  const [left, right] = [['left', 'both'].includes(closed), ['right', 'both'].includes(closed)];
  if (size) {
    const end = row + 1 + (center ? (size - 1) >> 1 : 0);
    return group.slice(Math.max(0, end - size - left), end - !right);
  }
  const end = group[row].time + (center ? duration / 2 : 0);
  const inside = (time) =>
    (left ? time >= end - duration : time > end - duration) && (right ? time <= end : time < end);
  return group.filter(({ time }, i) => inside(time) && (center || i <= row));
}

function verify(events, options, rows = range(events.length)) {
  const { stats, minCount = 0 } = options;
  const columns = rolling(columnOf(events, 'x'), {
    ...(options.duration && { times: columnOf(events, 'time'), rateOver: 'duration' }),
    ...(takesPairs(stats) && { y: columnOf(events, 'y') }),
    ...(events[0]?.key !== undefined && { by: events.map((event) => event.key) }),
    ...options,
  });
  expect(Object.entries(columns).map(([stat, { length }]) => [stat, length])).toEqual(
    stats.map((s) => [s, events.length]),
  );
  const all = options.duration || options.times ? events : withIndexAsTime(events);
  for (const row of rows) {
    const group = all.filter((event) => event.key === all[row].key);
    const held = windowAt(group, group.indexOf(all[row]), options);
    const read = Object.fromEntries(stats.map((stat) => [stat, columns[stat][row]]));
    const countFor = (stat) => held.filter(({ x, y }) => x !== null && (y !== null || !takesPairs([stat]))).length;
    for (const stat of stats.filter((stat) => countFor(stat) < minCount)) {
      expect({ row, [stat]: read[stat] }).toEqual({ row, [stat]: NaN });
      delete read[stat];
    }
    expect(read).toBeStatsOf(held, { ...options, stats: Object.keys(read) }, `row ${row}`);
  }
}

test('each statistic gets a Float64Array with a row for each value', () => {
  expect(rolling([1, '3', null, 8n], { size: 2, stats: ['mean', 'count'] })).toStrictEqual({
    mean: Float64Array.of(1, 2, 3, 8),
    count: Float64Array.of(1, 2, 1, 1),
  });
  expect(rolling([], { size: 2, stats: ['median'] })).toStrictEqual({ median: new Float64Array(0) });
});

test.each(Object.entries(SHAPES))('every statistic equals recomputation on %s', (_, shape) => {
  const events = orderedEvents(seeded(1), 90, { shape });
  for (const size of [1, 4, 25]) verify(events, { stats: BY_SIZE, size });
  verify(events, { stats: BY_DURATION, duration: 200 });
});

test('every statistic is right over windows of thousands', () => {
  const events = orderedEvents(seeded(2), 20_000);
  const rows = [0, 4499, 4500, 8191, 8192, 16_384, 19_999];
  verify(events, { stats: BY_SIZE, size: 4500 }, rows);
  verify(events, { stats: BY_DURATION, duration: 45_000, center: true }, rows);
  verify(withKeys(seeded(3), events, ['a', 'b']), { stats: BY_SIZE, size: 1500, closed: 'left' }, rows);
});

test('any mix of center, closed, minCount and by follows pandas', () => {
  const options = fc.record({
    stats: fc.oneof(fc.constant(BASIC), fc.shuffledSubarray(BY_SIZE, { minLength: 1, maxLength: 3 })),
    center: fc.boolean(),
    closed: fc.constantFrom(...CLOSED),
    minCount: fc.constantFrom(0, 0, 1, 2),
  });
  const bound = fc.oneof(
    fc.record({ size: fc.integer({ min: 2, max: 24 }) }),
    fc.record({ duration: fc.integer({ min: 1, max: 40 }) }),
  );
  const shapes = [withOddities(0.05), SHAPES['random values'], SHAPES['values with gaps']];
  const property = fc.property(
    options,
    bound,
    fc.boolean(),
    fc.nat(),
    fc.nat(60),
    (rest, bounds, keyed, seed, length) => {
      const random = seeded(seed);
      const events = orderedEvents(random, length, { shape: random.pick(shapes), gap: 4 });
      verify(keyed ? withKeys(random, events, ['a', 1, '1']) : events, { ...rest, ...bounds });
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('center and closed give the rows that pandas gives', () => {
  const sums = (options) => [...rolling([1, 2, 4, 8, 16], { stats: ['sum'], ...options }).sum];
  expect(sums({ size: 3, center: true })).toEqual([3, 7, 14, 28, 24]);
  expect(sums({ size: 2, center: true })).toEqual([1, 3, 6, 12, 24]);
  expect(sums({ size: 2, closed: 'left' })).toEqual([0, 1, 3, 6, 12]);
  expect(sums({ duration: 2, times: [0, 1, 2, 3, 6], closed: 'both' })).toEqual([1, 3, 7, 14, 16]);
  expect(sums({ duration: 2, times: [0, 1, 2, 3, 6], closed: 'neither' })).toEqual([0, 1, 2, 4, 0]);
});

test('ddof, nan and interpolation reach the statistics', () => {
  const events = orderedEvents(seeded(4), 120, { shape: withOddities(0.1) });
  for (const stats of [BY_SIZE, ['std'], ['mean'], ['max'], ['median']]) {
    verify(events, { stats, size: 9, ddof: 0, nan: 'skip' });
  }
  for (const interpolation of ['lower', 'higher', 'nearest', 'midpoint']) {
    verify(events, { stats: QUANTILES, size: 10, interpolation });
  }
});

test('timeWeightedMean is what a window would read', () => {
  const options = { stats: ['timeWeightedMean'], duration: 10, times: [0, 4, 8, 12, 40] };
  expect([...rolling([10, 20, 5, null, 1], options).timeWeightedMean]).toEqual([10, 10, 15, 12, 5]);
});

test('times give timeOfMax its meaning in a window by size', () => {
  const events = orderedEvents(seeded(5), 40);
  verify(events, { stats: ['timeOfMax'], size: 5, times: columnOf(events, 'time') });
});

test('strings are items when nothing needs a number', () => {
  expect([...rolling(['a', 'b', 'a', '', 'c'], { size: 3, stats: ['distinct'] }).distinct]).toEqual([1, 2, 2, 2, 2]);
});

test('times may be in any spelling and unit', () => {
  const counts = (more) => [...rolling([1, 1, 1], { stats: ['count'], duration: '2s', ...more }).count];
  expect(counts({ times: ['1970-01-01', new Date(1999), 2000n] })).toEqual([1, 2, 2]);
  expect(counts({ times: Int32Array.of(0, 1, 2), timeUnit: 's' })).toEqual([1, 2, 2]);
});

describe('out', () => {
  test('is filled and given back, and the other statistics get new arrays', () => {
    const mean = new Float64Array(5).fill(-1).subarray(1, 4);
    const result = rolling([2, 4, 8], { size: 2, stats: ['mean', 'max'], out: { mean } });
    expect(result.mean).toBe(mean);
    expect([...new Float64Array(mean.buffer), ...result.max]).toEqual([-1, 2, 3, 6, -1, 2, 4, 8]);
  });

  test('is untouched when the call is refused, however late the bad row', () => {
    const sum = new Float64Array(50_000);
    const values = range(50_000, (i) => (i === 49_999 ? 'oops' : 1));
    expect(() => rolling(values, { size: 2, stats: ['sum'], out: { sum } })).toBeRefused('INVALID_VALUE', '49999');
    expect(sum.every((value) => value === 0)).toBe(true);
  });

  test.each([
    ['too short', { sum: new Float64Array(2) }],
    ['of another type', { sum: new Float32Array(3) }],
    ['for a statistic that was not asked for', { mean: new Float64Array(3) }],
  ])('is refused when %s', (_, out) => {
    expect(() => rolling([1, 2, 3], { size: 2, stats: ['sum'], out })).toBeRefused('.+', 'out');
  });
});

describe('rolling refuses', () => {
  test('times that go backwards, naming the row, but only within a key', () => {
    const options = { stats: ['count'], duration: 10, times: [5, 6, 7, 1] };
    expect(() => rolling([1, 1, 1, 1], options)).toThrow(RangeError);
    expect(() => rolling([1, 1, 1, 1], options)).toBeRefused('INVALID_TIME', /\b3\b/);
    expect(() => rolling([1, 1, 1, 1], { ...options, by: ['a', 'b', 'b', 'a'] })).toBeRefused('INVALID_TIME', /\b3\b/);
    expect([...rolling([1, 1, 1, 1], { ...options, by: ['a', 'a', 'a', 'b'] }).count]).toEqual([1, 2, 3, 1]);
  });

  test.each([
    ['no bound', {}, 'size'],
    ['a duration without times', { duration: 5 }, 'times'],
    ['too few times', { duration: 5, times: [1] }, 'times'],
    ['a NaN time', { duration: 5, times: Float64Array.of(1, NaN) }, 'times[1]'],
    ['too few keys', { size: 2, by: ['a'] }, 'by'],
    ['a key that is none', { size: 2, by: ['a', null] }, 'by[1]'],
    ['a statistic of pairs without y', { size: 2, stats: ['slope'] }, /\by\b/],
    ['topK', { size: 2, stats: ['topK'] }, 'topK'],
    ['an unknown closed', { size: 2, closed: 'open' }, 'closed'],
    ['a negative minCount', { size: 2, minCount: -1 }, 'minCount'],
    ["pandas' name for minCount", { size: 2, min_periods: 1 }, 'minCount'],
  ])('%s', (_, options, words) => {
    expect(() => rolling([1, 2], { stats: ['sum'], ...options })).toBeRefused('.+', words);
  });
});

test('minCount counts whole pairs for the statistics of pairs', () => {
  const y = [1, null, 3, null, null];
  const { sum, sumY } = rolling([1, 2, 3, 4, 5], { size: 3, y, minCount: 2, stats: ['sum', 'sumY'] });
  expect([...sum]).toEqual([NaN, 3, 6, 9, 12]);
  expect([...sumY]).toEqual([NaN, NaN, 4, NaN, NaN]);
});
