const fc = require('fast-check');
const { TiltedHistory } = require('windrow');
const { delayed, orderedEvents, range, SHAPES, START, withOddities } = require('./support/data.cjs');
require('./support/matchers.cjs');
const { oracle } = require('./support/oracle.cjs');
const { pushInRuns } = require('./support/push.cjs');
const { seeded } = require('./support/random.cjs');
const { BASIC, MERGEABLE } = require('./support/stat-names.cjs');

const BOUNDED = ['count', 'sum', 'min', 'max'];
const within = (events, from, to) => events.filter(({ time }) => time >= from && time < to);

function verifyQuery(history, options, events, now, asked) {
  const answer = history.query(asked);
  const where = `${JSON.stringify(asked)} at ${now} gave ${JSON.stringify(answer)}`;
  const covered = within(events, answer.from, answer.to);
  expect(answer.stats).toBeStatsOf(covered, options, where);

  const wanted = within(events, asked.from, asked.to).filter(({ x }) => x !== null);
  const lost = wanted.filter(({ time }) => time < answer.from || time >= answer.to);
  const flaws = [];
  if (lost.some(({ time }) => time >= now - options.retain)) flaws.push('it leaves out retained events');
  if (answer.exact && covered.filter(({ x }) => x !== null).length !== wanted.length - lost.length)
    flaws.push('it is not exact');
  const truth = oracle(within(covered, asked.from, asked.to), options);
  for (const stat of BOUNDED.filter((name) => options.stats.includes(name))) {
    const [[low, high], { value, slack }] = [answer.bounds[stat], truth(stat)];
    const margin = Number.isFinite(slack) ? slack : 0;
    if (!(low <= high) || value < low - margin || value > high + margin) flaws.push(`its ${stat} is ${value}`);
  }
  expect(flaws.map((flaw) => `${where}, but ${flaw}`)).toEqual([]);
}

function follow(random, options, events, longest) {
  const history = new TiltedHistory(options);
  const kept = events.filter(({ time }) => !(time < options.origin));
  let now = -Infinity;
  pushInRuns(random, history, options.stats, events, longest, (run, pushed) => {
    now = run.reduce((newest, { time }) => Math.max(newest, time), now);
    const seen = new Set(events.slice(0, pushed));
    const from = now - Math.floor(2.5 * options.retain * random() ** 2);
    const asked = { from, to: from + 1 + Math.floor(options.retain * random() ** 2) };
    verifyQuery(
      history,
      options,
      kept.filter((event) => seen.has(event)),
      now,
      asked,
    );
  });
  history.dispose();
}

test('any query agrees with a plain list of events, and its bounds hold', () => {
  const options = fc.record({
    stats: fc.oneof(fc.constant(BOUNDED), fc.shuffledSubarray(MERGEABLE, { minLength: 1, maxLength: 4 })),
    partition: fc.constantFrom(1, 7, 50),
    retain: fc.integer({ min: 50, max: 3000 }),
    drawers: fc.constantFrom(2, 3, 5, 32, Infinity),
    origin: fc.constantFrom(undefined, undefined, -997),
    nan: fc.constantFrom('propagate', 'skip'),
  });
  const shapes = [...Object.values(SHAPES), withOddities(0.03)];
  const property = fc.property(options, fc.nat(), (chosen, seed) => {
    const random = seeded(seed);
    const events = orderedEvents(random, 150, {
      start: -900,
      shape: random.pick(shapes),
      gap: random.pick([3, 40, 400]),
    });
    follow(random, chosen, [{ ...events[0] }, ...delayed(random, events, 0.2, 2 * chosen.retain)], 12);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test.each([[BOUNDED], [BASIC], [MERGEABLE]])('batches of tens of thousands agree with a plain list (%#)', (stats) => {
  const random = seeded(2);
  const events = delayed(random, orderedEvents(random, 50_000, { shape: SHAPES['random values'] }), 0.002, 90_000);
  follow(random, { stats, partition: 1000, retain: 100_000, drawers: 4 }, events, 30_000);
});

describe('on drawers of 0-40, 40-60 and 60-70, with 70-80 open', () => {
  let history;
  beforeEach(() => {
    history = new TiltedHistory({ partition: 10, retain: 70, drawers: 2, origin: 0, stats: [...BOUNDED, 'rate'] });
    history.pushMany([-4, 6, 1, 2, 3, 5], [5, 35, 41, 59, 60, 75]);
  });

  test('a range on their edges is exact, with bounds that meet', () => {
    expect(history.query({ from: 40, to: 70 })).toEqual({
      stats: { count: 3, sum: 6, min: 1, max: 3, rate: 100 },
      from: 40,
      to: 70,
      exact: true,
      bounds: { count: [3, 3], sum: [6, 6], min: [1, 1], max: [3, 3] },
    });
  });

  test('a range that cuts one is widened, and bounded by the answers without it and with it', () => {
    const { from, to, exact, bounds } = history.query({ from: 50, to: 70 });
    expect({ from, to, exact }).toEqual({ from: 40, to: 70, exact: false });
    expect(bounds).toEqualToRounding({ count: [1, 3], sum: [3, 6], min: [1, 3], max: [3, 3] });
  });

  test('the bounds of a sum allow for either sign in a cut drawer', () => {
    const [low, high] = history.query({ from: 20, to: 60 }).bounds.sum;
    expect([low <= -1, low >= -5.001, high >= 9, high <= 15.001]).toEqual([true, true, true, true]);
  });

  test('last includes the events at now', () => {
    expect(history.query({ last: 15 })).toMatchObject({ stats: { count: 2, sum: 8 }, from: 60, exact: true });
  });

  test('a range may be given as dates or text', () => {
    const spelt = history.query({ from: new Date(40), to: '1970-01-01T00:00:00.070Z' });
    expect(spelt).toEqual(history.query({ from: 40, to: 70 }));
  });

  test('an empty range and a range in the future hold nothing', () => {
    for (const asked of [
      { from: 40, to: 40 },
      { from: 500, to: 900 },
    ]) {
      expect(history.query(asked)).toMatchObject({ stats: { count: 0, max: NaN }, bounds: { count: [0, 0] } });
    }
  });

  test('a range whose events were discarded is not exact', () => {
    history.push(9, 5000);
    expect(history.query({ from: 0, to: 6000 })).toMatchObject({ stats: { sum: 9 }, exact: false });
  });
});

test('cutting only empty drawers is exact', () => {
  const history = new TiltedHistory({ partition: '1s', retain: '1d' });
  history.push(1, START);
  expect(history.query({ last: 12_345_678 })).toMatchObject({ stats: { count: 1 }, exact: true });
});

test('with no range, a query covers the retention from the oldest drawer with events', () => {
  const history = new TiltedHistory({ partition: 10, retain: 1000, drawers: Infinity });
  expect(history.query().stats).toEqual({ count: 0, sum: 0, min: NaN, max: NaN });
  history.pushMany([1, 2], [305, 500]);
  expect(history.query()).toMatchObject({ stats: { sum: 3 }, from: 300, exact: true });
  history.advance(1400);
  expect(history.query().stats.sum).toBe(2);
});

test('an event as old as the retention is taken at any moment, and a far older one is counted', () => {
  const history = new TiltedHistory({ partition: 10, retain: 777, drawers: 2 });
  for (const now of range(500, (i) => 13 * i)) history.pushMany([1, 1, 1], [now, now - 777, now - 7770]);
  expect(history.dropped.late).toBe(500);
});

test('clear empties a history', () => {
  const history = new TiltedHistory({ partition: 10, retain: 1000 });
  history.pushMany([1, 2], [0, 500]);
  history.clear();
  history.push(4, 600);
  expect(history.query().stats.sum).toBe(4);
});

test('a range with no from reaches back to all that is kept', () => {
  const history = new TiltedHistory({ partition: '1s', retain: '1m', drawers: 2 });
  for (let second = 0; second <= 100; second++) history.push(1, second * 1000);
  expect(history.query({ to: 32_000 })).toMatchObject({ stats: { count: 32 }, exact: true });
});
