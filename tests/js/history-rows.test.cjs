const { TiltedHistory } = require('windrow');
const { orderedEvents, range } = require('./support/data.cjs');
require('./support/matchers.cjs');
const { pushBatch } = require('./support/push.cjs');
const { seeded } = require('./support/random.cjs');
const { MERGEABLE } = require('./support/stat-names.cjs');

const [HOUR, DAY] = [3_600_000, 86_400_000];
const T = Date.UTC(2025, 8, 9, 14);

const rowsOf = (series) =>
  series.from.map((_, i) => Object.fromEntries(Object.entries(series).map(([name, column]) => [name, column[i]])));

describe.each([
  { tiers: { '100ms': '30s', '1s': '5m', '1m': '1h' }, timeZone: 'Asia/Kathmandu' },
  { partition: 100, retain: '1h', drawers: 8 },
  { partition: 100, retain: '1h', drawers: Infinity },
])('%j', (frame) => {
  const random = seeded(3);
  // Bursts, with long silences between them.
  const events = orderedEvents(random, 3000, { gap: 400 }).filter(({ time }) => Math.floor(time / 23_000) % 4 === 0);
  const history = new TiltedHistory({ ...frame, stats: MERGEABLE });
  pushBatch(history, MERGEABLE, events);
  const eventsIn = ({ from, to }) => events.filter(({ time }) => time >= from && time < to);

  test.each([
    [1000, 7000],
    [5000, 120_000],
    [200, DAY],
  ])('every %i ms over %i has the statistics of a sliding window', (every, over) => {
    const rows = rowsOf(history.series({ last: '8m', every, over }));
    expect(rows.map((row) => row.to)).toEqual(history.series({ last: '8m', every }).to);
    expect(rows.filter((row) => row.exact && row.to - row.from !== over)).toEqual([]);
    expect(rows.some((row) => row.exact) || frame.drawers === 8).toBe(true);
    for (const row of random.shuffled(rows).slice(0, 12)) {
      const read = Object.fromEntries(MERGEABLE.map((stat) => [stat, row[stat] ?? NaN]));
      expect(read).toBeStatsOf(eventsIn(row), { stats: MERGEABLE });
    }
  });

  test.each([{ every: 300 }, { every: '2s' }, { every: '7s' }, { every: '1s', over: '5s' }, { points: 90 }])(
    'skipEmpty and limit choose among the rows of %j',
    (options) => {
      const brief = (series) => rowsOf(series).map(({ from, to, exact, count }) => ({ from, to, exact, count }));
      const all = brief(history.series(options));
      const filled = all.filter((row) => eventsIn(row).length > 0);
      expect(filled.length).toBeLessThan(all.length);
      expect(brief(history.series({ ...options, skipEmpty: true }))).toEqual(filled);
      for (const limit of [1, 5, 30, 70, 100_000]) {
        expect(brief(history.series({ ...options, limit }))).toEqual(all.slice(-limit));
        expect(brief(history.series({ ...options, limit, skipEmpty: true }))).toEqual(filled.slice(-limit));
      }
    },
  );

  test.each([1, 10, 60])('%i points by age adjoin, widen with age and lose no event', (points) => {
    const rows = rowsOf(history.series({ points, spacing: 'age' }));
    const widths = rows.map(({ from, to }) => to - from);
    expect(rows.length).toBeLessThanOrEqual(points);
    expect(rows.length).toBeGreaterThan(points / 2);
    expect(widths).toEqual(widths.toSorted((a, b) => b - a));
    expect(widths[0] / widths.at(-1)).toBeGreaterThanOrEqual(points);
    expect(rows.slice(1).map((row) => row.from)).toEqual(rows.slice(0, -1).map((row) => row.to));
    expect(rows.reduce((total, row) => total + row.count, 0)).toBe(history.query().stats.count);
  });
});

test('over counts cells of the calendar, whatever their length', () => {
  const history = new TiltedHistory({ tiers: { '1d': '2y' }, timeZone: 'America/New_York' });
  for (let hour = 0; hour < 100 * 24; hour++) history.push(1, Date.parse('2025-01-01T00:00-05:00') + hour * HOUR);
  expect(history.series({ every: '1d', over: '2d', from: '2025-03-08', to: '2025-03-12' }).sum).toEqual([
    48, 47, 47, 48,
  ]);
  expect(history.series({ every: '1mo', over: '2mo', to: '2025-04-01', from: '2025-01-01' }).sum).toEqual([
    744, 1416, 1415,
  ]);
});

test.each([
  [{ over: '1m' }, 'needs every'],
  [{ origin: 0 }, 'needs every'],
  [{ every: '1m', over: '90s' }, 'whole number'],
  [{ every: '1d', over: '1mo' }, 'whole number'],
  [{ every: '1m', spacing: 'age' }, 'either'],
  [{ spacing: 'log' }, "'age'"],
  [{ limit: -1 }, 'limit'],
])('a series of %j is refused', (options, words) => {
  expect(() => new TiltedHistory({ partition: '1s', retain: '1d' }).series(options)).toBeRefused('.+', words);
});

test('a grid starts at its origin, or else at the epoch, unless that would cut partitions', () => {
  const startOf = (frame, options) => {
    const history = new TiltedHistory({ retain: '400d', drawers: Infinity, partition: '1d', ...frame });
    history.push(1, '2025-09-09 12:00');
    const { from, exact } = history.series({ every: '1w', ...options });
    return exact[0] && new Date(from[0]).toISOString().slice(0, 13);
  };
  expect(startOf({ origin: '2025-08-03' })).toBe('2025-09-04T00');
  expect(startOf({}, { origin: '2030-01-06' })).toBe('2025-09-07T00');
  expect(startOf({ origin: '2025-08-03 06:00' })).toBe('2025-09-07T06');
  expect(startOf({ weekStart: 'saturday' })).toBe('2025-09-06T00');
  expect(startOf({ timeZone: 'UTC' })).toBe('2025-09-08T00');
  expect(startOf({}, { every: '1y', origin: '2020-04-06' })).toBe('2025-04-06T00');
  expect(startOf({}, { every: '3mo', origin: '2025-12-31' })).toBe('2025-06-30T00');
});

test('a rate counts no time after now, and is NaN until some has passed', () => {
  const history = new TiltedHistory({ partition: '1m', retain: '1d', stats: ['rate'] });
  history.push(1, T);
  expect([history.query().stats.rate, history.series({ every: '1h' }).rate]).toEqual([NaN, [null]]);
  history.advance(T + 4000);
  expect([history.query().stats.rate, history.series({ every: '1h' }).rate]).toEqual([0.25, [0.25]]);
  expect(history.query({ from: T + HOUR }).stats.rate).toBeNaN();
});

test('a range in seconds is refused, where lengths are text and it would fit what is kept', () => {
  const holding = (frame) => {
    const history = new TiltedHistory(frame);
    history.push(1, T);
    return history;
  };
  for (const history of [holding({ partition: '1m', retain: '1d' }), holding({ tiers: { '1m': '1d' } })]) {
    for (const asked of [{ from: T / 1000 - 60 }, { to: `${T / 1000}` }, { from: 0, to: BigInt(T / 1000) }]) {
      expect(() => history.query(asked)).toBeRefused('TIME_UNIT', 'milliseconds');
      expect(() => history.series(asked)).toBeRefused('TIME_UNIT', 'milliseconds');
    }
    for (const from of [0, 1e9, new Date(T / 1000)]) expect(history.query({ from }).stats.count).toBe(1);
  }
  expect(holding({ partition: 60_000, retain: DAY }).query({ from: T / 1000 }).stats.count).toBe(1);
});

test('over five million rows are refused, unless few of them are asked for', () => {
  const history = new TiltedHistory({ partition: '1s', retain: '115d', drawers: Infinity });
  history.pushMany([1, 2], [T, T + 114 * DAY]);
  expect(() => history.layout()).toBeRefused('LIMIT', '5000000');
  expect(() => history.series({ every: '1s' })).toBeRefused('LIMIT', 'skipEmpty');
  expect(history.series({ every: '1s', skipEmpty: true }).sum).toEqual([1, 2]);
  expect(history.series({ every: '1s', limit: 3 }).sum).toEqual([0, 0, 2]);
  expect(history.series({ every: '1s', over: '115d', limit: 2 }).sum).toEqual([1, 3]);
  expect(history.series({ every: '1d' }).sum).toEqual(range(115, (day) => ({ 0: 1, 114: 2 })[day] ?? 0));
});
