const { Cube, KeyedHistory, KeyedWindow, restore, SlidingWindow } = require('windrow');
const { delayed, orderedEvents, range, START } = require('./support/data.cjs');
const { DELIVERIES } = require('./support/deliveries.cjs');
require('./support/matchers.cjs');
const { seeded } = require('./support/random.cjs');

const DAY = 86_400_000;
const KEYS = [...'abc'];
const stats = ['count', 'sum', 'max', 'first'];

/** Devices whose clocks are far apart, one after another or taking turns. */
function fleet(random, isSorted) {
  const lists = KEYS.map((key) => {
    const events = orderedEvents(random, 50, {
      shape: () => random.int(0, 99),
      gap: 70,
      start: START + random.int(-3000, 3000),
    });
    return delayed(random, events, 0.15, 300).map((event) => ({ ...event, key }));
  });
  return isSorted ? lists.flat() : range(50).flatMap((i) => random.shuffled(lists).map((list) => list[i]));
}

const KINDS = [
  ['a duration', { stats: [...stats, 'median', 'rate', 'timeWeightedMean'], duration: 200 }],
  ['a duration, and plain statistics', { stats, duration: 2000 }],
  ['a size and a duration', { stats, duration: 200, size: 4, algorithm: 'daba' }],
  ['steps with no listener', { stats: [...stats, 'sumRate'], duration: 300, step: 100 }],
  ['steps', { stats: [...stats, 'rate'], duration: 200, step: 100, grace: 60 }, true],
  ['steps of a counter', { stats, duration: 100, step: 100, counter: 'signed' }, true],
  ['sessions with no listener', { stats, gap: 50, grace: 40 }],
  ['sessions', { stats, gap: 50, grace: 120 }, true],
  ['decay', { stats: ['mean', 'rate'], decay: { halfLife: '300ms' } }],
];

describe.each(DELIVERIES)('delivered %s', (_, deliver) => {
  test.each(KINDS)('each key of a window with %s is a window of its own', (_, options, reports = false) => {
    for (const isSorted of [true, false]) {
      const random = seeded(Number(isSorted));
      const events = fleet(random, isSorted);
      const [heard, expected] = range(2, () => Object.fromEntries(KEYS.map((key) => [key, []])));
      const listening = (note) => ({ onDrop: note, onStep: reports ? note : undefined, maxAhead: Infinity });
      const alone = Object.fromEntries(
        KEYS.map((key) => [
          key,
          new SlidingWindow({ ...options, clock: 'event', ...listening((it) => expected[key].push({ key, ...it })) }),
        ]),
      );
      const keyed = { ...options, clock: 'key', ...listening((it) => heard[it.key].push(it)), maxAhead: undefined };
      let taken = 0;
      const window = deliver(KeyedWindow, keyed, events, (target, pushed) => {
        for (const { key, x, time } of events.slice(taken, (taken = pushed))) alone[key].push(x, time);
        if (random() < 0.1) {
          const time = Math.min(
            ...KEYS.map((key) => events.findLast((it, i) => it.key === key && i < pushed)?.time ?? -Infinity),
          );
          if (time > -Infinity) for (const it of [target, ...Object.values(alone)]) it.advance(time + 150);
        }
        const known = KEYS.filter((key) => alone[key].now > -Infinity);
        expect(known.map((key) => target.read(key))).toEqualToRounding(known.map((key) => alone[key].read()));
        expect(target.now).toBe(Math.max(...KEYS.map((key) => alone[key].now)));
        if (!options.decay)
          expect(target.readAll({ stats: ['sum'] }).sum).toEqualToRounding(
            known.reduce((sum, key) => sum + alone[key].get('sum'), 0),
          );
      });
      for (const it of [window, ...Object.values(alone)]) it.advance(START + 40_000);
      expect(heard).toEqualToRounding(expected);
      expect(window.dropped).toEqual({ late: KEYS.reduce((late, key) => late + alone[key].dropped.late, 0), ahead: 0 });
      if (!options.counter && !options.stats.includes('timeWeightedMean')) expect(window.keys()).toEqual([]);
    }
  });
});

test('a cube gives every step of a file that is sorted by sensor', () => {
  const steps = [];
  const measures = { n: 'count()', total: 'sum(x)' };
  const cube = new Cube({
    time: 'time',
    dimensions: ['key'],
    duration: '1d',
    step: '1d',
    clock: 'key',
    measures,
    onStep: (row) => steps.push(row),
  });
  cube.pushMany(KEYS.flatMap((key) => range(200, (i) => ({ key, x: i, time: START + (i * DAY) / 2 }))));
  expect(cube.rows()).toEqual(KEYS.map((key) => ({ key, n: 2, total: 397 })));
  cube.advance(cube.now + DAY);
  const days = (key) =>
    range(100, (i) => ({ key, n: 2, total: 4 * i + 1, from: START + i * DAY, to: START + (i + 1) * DAY }));
  expect(KEYS.map((key) => steps.filter((row) => row.key === key))).toEqual(KEYS.map(days));
  expect(cube.dropped).toEqual({ late: 0, ahead: 0 });
});

describe('a stray', () => {
  const make = () => new KeyedWindow({ duration: '1m', clock: 'key', stats: ['count'] });
  const steady = (window, from, to) => {
    for (let i = from; i < to; i++) for (const key of KEYS) window.push(key, 1, START + 1000 * i);
  };

  test('within the past costs the other keys nothing', () => {
    const window = make();
    steady(window, 0, 200);
    window.push('a', 1, START + 300 * DAY);
    steady(window, 200, 220);
    expect([window.get('b', 'count'), window.get('c', 'count')]).toEqual([60, 60]);
  });

  test('over a day past the wall clock is refused, and its key carries on', () => {
    const window = make();
    steady(window, 0, 10);
    expect(() => window.push('a', 1, Date.now() + 2 * DAY)).toBeRefused('INVALID_TIME', 'maxAhead');
    steady(window, 10, 20);
    expect([window.get('a', 'count'), window.now]).toEqual([20, START + 19_000]);
  });

  test('device that is hours ahead of the wall clock is followed, beside the others', () => {
    const [window, now] = [make(), Date.now()];
    for (let i = -100; i < 0; i++)
      KEYS.forEach((key, k) => window.push(key, 1, now + 1000 * i + (k === 1 ? DAY / 4 : 0)));
    expect([KEYS.map((key) => window.get(key, 'count')), window.dropped]).toEqual([
      [60, 60, 60],
      { late: 0, ahead: 0 },
    ]);
  });
});

test('windows merge key by key, each at the later of its two times', () => {
  const [ours, theirs] = range(2, () => new KeyedWindow({ duration: 100, clock: 'key', stats: ['sum'] }));
  ours.pushMany([...'aab'], [1, 2, 4], [0, 90, 5000]);
  theirs.pushMany([...'abc'], [8, 16, 32], [150, 4990, 7]);
  ours.merge(theirs);
  expect([KEYS.map((key) => ours.get(key, 'sum')), ours.now]).toEqual([[10, 20, 32], 5000]);
});

test('it needs a window with keys, and a restored one keeps it', () => {
  const options = { clock: 'key', stats: ['sum'] };
  expect(() => new SlidingWindow({ ...options, duration: 5 })).toBeRefused('INVALID_OPTION', 'keys');
  expect(() => new KeyedHistory({ ...options, tiers: { '1h': '1d' } })).toBeRefused('INVALID_OPTION', 'window');
  const bytes = new KeyedWindow({ ...options, duration: 5 }).snapshot();
  expect(() => restore(bytes, { clock: 'event' })).toBeRefused('.*', 'key');
});
