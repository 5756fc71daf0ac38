const { KeyedHistory, memoryUsage, TiltedHistory } = require('windrow');
const { delayed, orderedEvents, range, withKeys } = require('./support/data.cjs');
require('./support/matchers.cjs');
const { KEYS } = require('./support/objects.cjs');
const { byKey } = require('./support/oracle.cjs');
const { pushInRuns, pushOne } = require('./support/push.cjs');
const { seeded } = require('./support/random.cjs');
const { MERGEABLE } = require('./support/stat-names.cjs');

test.each([[['count', 'sum', 'min', 'max']], [MERGEABLE]])(
  'each key answers as its own history, and queryAll as one for all (%#)',
  (stats) => {
    const random = seeded(1);
    const options = { partition: 50, retain: 8000, drawers: 3, stats };
    // Keys keep no order of arrival among them, so each has its own fraction of a millisecond.
    const events = withKeys(random, delayed(random, orderedEvents(random, 4000), 0.1, 7000), KEYS).map((event) => ({
      ...event,
      time: event.time + KEYS.indexOf(event.key) / 64,
    }));
    const [keyed, all] = [new KeyedHistory(options), new TiltedHistory(options)];
    const singles = new Map(KEYS.map((key) => [key, new TiltedHistory(options)]));
    let now = -Infinity;
    pushInRuns(random, keyed, stats, events, 300, (run, pushed) => {
      for (const { key, ...event } of run) {
        now = Math.max(now, event.time);
        for (const history of [all, singles.get(key)]) pushOne(history, stats, event);
      }
      singles.forEach((single) => single.advance(now));
      const [key, asked] = [random.pick(KEYS), { from: now - random.int(1000, 8000), to: now - random.int(-99, 999) }];
      expect(keyed.query(key, asked)).toEqualToRounding(singles.get(key).query(asked));
      expect(keyed.series(key, { ...asked, points: 5 })).toEqualToRounding(
        singles.get(key).series({ ...asked, points: 5 }),
      );

      const { from, to, exact, stats: together, bounds } = keyed.queryAll(asked);
      expect(together).toBeStatsOf(
        events.slice(0, pushed).filter(({ time }) => time >= from && time < to),
        options,
      );
      const expected = all.query(asked);
      expect([from, to, exact, bounds.count]).toEqual([
        expected.from,
        expected.to,
        expected.exact,
        expected.bounds.count,
      ]);

      const maxima = KEYS.map((name) => {
        const { stats, exact } = singles.get(name).query(asked);
        return { key: name, value: stats.max, ...(!exact && { exact }) };
      });
      const ranked = maxima
        .filter(({ value }) => !Number.isNaN(value))
        .sort((a, b) => b.value - a.value || byKey(a.key, b.key));
      expect(keyed.top('max', 3, asked)).toEqual(ranked.slice(0, 3));
    });
  },
);

test('an unknown key reads as empty, and a deleted one leaves the totals', () => {
  const history = new KeyedHistory({ partition: 10, retain: 1000 });
  history.pushMany(['a', 'b', 'c'], [1, 2, 2], [0, 100, 200]);
  expect(history.query('nobody').stats).toEqual({ count: 0, sum: 0, min: NaN, max: NaN });
  expect(history.top('sum', 2)).toEqual([
    { key: 'b', value: 2 },
    { key: 'c', value: 2 },
  ]);
  expect([history.delete('b'), history.delete('b'), history.queryAll().stats.sum]).toEqual([true, false, 3]);
  expect(history.keys().sort()).toEqual(['a', 'c']);
});

test('a key is forgotten with its last drawer, which makes room under maxKeys', () => {
  const history = new KeyedHistory({ partition: 10, retain: 100, maxKeys: 2 });
  history.pushMany(['a', 'b'], [1, 1], [0, 0]);
  expect(() => history.push('c', 1, 100)).toBeRefused('LIMIT', 'maxKeys');
  expect(history.keys().sort()).toEqual(['a', 'b']);
  history.push('c', 1, 10_000);
  expect(history.keys()).toEqual(['c']);
});

test('keys that pass through leave memory flat', () => {
  const history = new KeyedHistory({ partition: 10, retain: 500 });
  const usedAfter = (from, to) => {
    const times = range(to - from, (i) => from + i);
    for (const time of times) history.push(`key-${time}`, 1, time);
    expect(history.keys().length).toBeLessThan(2000);
    return memoryUsage().used;
  };
  const early = usedAfter(0, 20_000);
  expect(usedAfter(20_000, 120_000) - early).toBeLessThan(200_000);
});

test('top ranks rates over one range for all keys', () => {
  const history = new KeyedHistory({ partition: '1s', retain: '1m', stats: ['rate'] });
  for (let i = 0; i < 10; i++) history.push('old', 1, i * 3000);
  history.push('new', 1, 30_000);
  expect(history.top('rate')).toEqual([
    { key: 'old', value: 10 / 30 },
    { key: 'new', value: 1 / 30 },
  ]);
});
