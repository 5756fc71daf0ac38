const { TiltedHistory } = require('windrow');
const { orderedEvents, range, START } = require('./support/data.cjs');
require('./support/matchers.cjs');
const { pushBatch } = require('./support/push.cjs');
const { seeded } = require('./support/random.cjs');

const stats = ['count', 'sum', 'max', 'std', 'approxP50'];
const events = orderedEvents(seeded(1), 3000, { gap: 400 });
const now = events.at(-1).time;

function filled(drawers) {
  const history = new TiltedHistory({ partition: 100, retain: '1h', drawers, stats });
  pushBatch(history, stats, events);
  return history;
}

/** The spans adjoin, hold every event that was asked for, and each has the statistics of its own events. */
function verify(series, from, to) {
  expect(new Set(Object.keys(series))).toEqual(new Set(['from', 'to', 'exact', ...stats]));
  expect(
    Object.values(series).filter((column) => column.length !== series.from.length || column.includes(NaN)),
  ).toEqual([]);
  expect(series.from.slice(1)).toEqual(series.to.slice(0, -1));
  const missed = events.filter(
    ({ time }) => time >= from && time < to && !(time >= series.from[0] && time < series.to.at(-1)),
  );
  expect(missed).toEqual([]);
  series.from.forEach((start, i) => {
    const read = Object.fromEntries(stats.map((stat) => [stat, series[stat][i] ?? NaN]));
    expect(series.to[i]).toBeGreaterThan(start);
    expect(read).toBeStatsOf(
      events.filter(({ time }) => time >= start && time < series.to[i]),
      { stats },
      `span ${i}`,
    );
  });
}

describe.each([2, 32, Infinity])('with %d drawers', (drawers) => {
  test.each([1, 2, 7, 100])('a series has at most %i points and loses no event', (points) => {
    const [random, history] = [seeded(points), filled(drawers)];
    for (let i = 0; i < 8; i++) {
      const from = random.int(START - 5000, now);
      const to = random.int(from + 1, now + 5000);
      const series = history.series({ from, to, points });
      expect(series.from.length).toBeLessThanOrEqual(points);
      verify(series, from, to);
    }
  });

  test.each([1000, 7000, 60_000])('spans of %i ms lie on the grid, or say that they do not', (every) => {
    const series = filled(drawers).series({ last: '5m', every });
    verify(series, now - 300_000, now + 1);
    const onGrid = series.from.map((from, i) => from % every === 0 && series.to[i] === from + every);
    const closed = range(onGrid.length - 1);
    expect(closed.filter((i) => series.exact[i] && !onGrid[i])).toEqual([]);
    if (drawers === Infinity) expect(closed.filter((i) => !series.exact[i])).toEqual([]);
  });

  test('with no request, a series covers every event in at most 200 points', () => {
    const series = filled(drawers).series();
    verify(series, START, now + 1);
    expect(series.from.length).toBeLessThanOrEqual(200);
    expect(series.from.length).toBeGreaterThan(drawers === 2 ? 5 : 80);
  });
});

test('a span with no values has null where a number would be NaN', () => {
  const history = new TiltedHistory({ partition: '1s', retain: '1m', stats: ['count', 'max', 'rate'] });
  history.pushMany([5, 7, 1], [0, 4500, 6000]);
  expect(history.series({ from: 0, to: 6000, every: '2s' })).toEqual({
    from: [0, 2000, 4000],
    to: [2000, 4000, 6000],
    exact: [true, true, true],
    count: [1, 0, 1],
    max: [5, null, 7],
    rate: [0.5, 0, 0.5],
  });
});

test('an empty history gives a series with no values', () => {
  const { max } = new TiltedHistory({ partition: '1s', retain: '1m' }).series();
  expect(max.filter((value) => value !== null)).toEqual([]);
});
