const { KeyedWindow, memoryUsage } = require('windrow');
const { delayed, orderedEvents, range, withKeys } = require('./support/data.cjs');
require('./support/matchers.cjs');
const { byKey, oracle } = require('./support/oracle.cjs');
const { pushInRuns } = require('./support/push.cjs');
const { seeded } = require('./support/random.cjs');
const { BASIC, EVERY, UNTIMED } = require('./support/stat-names.cjs');
const { WindowModel } = require('./support/window-model.cjs');

const TIMED = [...UNTIMED, 'rate'];

function follow(options, { keys, length, longest }) {
  const random = seeded(keys);
  const names = range(keys, (i) => (i % 2 ? i : `key-${i}`));
  const events = withKeys(
    random,
    delayed(random, orderedEvents(random, length), 0.15, options.duration * 1.2 || 99),
    names,
  );
  const window = new KeyedWindow(options);
  const models = new Map(names.map((key) => [key, new WindowModel(options)]));
  let [now, late] = [-Infinity, 0];
  pushInRuns(random, window, options.stats, events, longest, (run, pushed) => {
    for (const event of run) {
      now = Math.max(now, event.time);
      models.get(event.key).advance(now);
      models.get(event.key).push(event);
    }
    models.forEach((model) => model.advance(now));
    const key = random.pick(names);
    models.get(key).verify(window.read(key), `key ${key} after ${pushed} events`);
    if (options.stats.includes('timeWeightedMean')) return;

    const alive = names.filter((name) => models.get(name).events.length > 0).sort(byKey);
    expect(window.keys().sort(byKey)).toEqual(alive);
    const maxima = alive.map((name) => ({ key: name, value: oracle(models.get(name).events)('max').value }));
    const ranked = maxima.filter(({ value }) => !Number.isNaN(value)).sort((a, b) => b.value - a.value);
    expect(window.top('max', 3)).toEqual(ranked.slice(0, 3));
    if (random() < 0.05) {
      expect(window.delete(key)).toBe(alive.includes(key));
      late += models.get(key).late;
      models.set(key, new WindowModel(options));
    }
  });
  expect(window.dropped.late).toBe([...models.values()].reduce((total, model) => total + model.late, late));
}

describe.each(['two-stacks', 'daba'])('each key of a %s window equals its own sorted list', (algorithm) => {
  test.each([
    ['by duration', { stats: TIMED, duration: 600 }],
    ['by size', { stats: UNTIMED, size: 7 }],
    ['by both', { stats: TIMED, duration: 2000, size: 18, rateOver: 'duration' }],
    ['weighted by time', { stats: EVERY, duration: 300 }],
  ])('%s', (_, options) => follow({ ...options, algorithm }, { keys: 8, length: 1200, longest: 20 }));

  test('when most keys come and go', () => {
    follow({ stats: BASIC, duration: 3000, algorithm }, { keys: 600, length: 30_000, longest: 20_000 });
  });

  test('when each holds thousands of events', () => {
    follow({ stats: BASIC, duration: 120_000, algorithm }, { keys: 2, length: 30_000, longest: 10_000 });
  });
});

test('an unknown key reads as empty, and reading does not create it', () => {
  const window = new KeyedWindow({ stats: ['count', 'mean', 'topK'], size: 3 });
  expect(window.read('nobody')).toEqual({ count: 0, mean: NaN, topK: [] });
  expect([window.get('nobody', 'count'), window.delete('nobody'), window.keys()]).toEqual([0, false, []]);
});

test('top puts first a key that a NaN has spoilt, and breaks ties by key', () => {
  const window = new KeyedWindow({ stats: ['sum'], size: 3 });
  window.pushMany(['b', 'a', 10, 9, 'nan', 'low', 'high'], [1, 1, 1, 1, NaN, -Infinity, 2]);
  expect(window.top('sum', 100).map(({ key }) => key)).toEqual(['nan', 'high', 9, 10, 'a', 'b', 'low']);
  expect(window.top('sum', 3)).toEqual([
    { key: 'nan', value: NaN },
    { key: 'high', value: 2 },
    { key: 9, value: 1 },
  ]);
});

test('a key is kept while timeWeightedMean holds its value', () => {
  const window = new KeyedWindow({ stats: ['count', 'timeWeightedMean'], duration: 10 });
  window.push('valve', 3, 0);
  window.advance(1000);
  expect([window.keys(), window.read('valve')]).toEqual([['valve'], { count: 0, timeWeightedMean: 3 }]);
});

test('an event that is too late creates no key', () => {
  const window = new KeyedWindow({ stats: ['count'], duration: 10 });
  window.pushMany(['now', 'old'], [1, 1], [100, 0]);
  expect([window.keys(), window.dropped.late]).toEqual([['now'], 1]);
});

test('a key that returns after delete or clear starts afresh', () => {
  const window = new KeyedWindow({ stats: ['sum'], duration: 100 });
  window.push('a', 1, 0);
  window.delete('a');
  window.pushMany(['b', 'a'], [2, 4], [50, 60]);
  window.advance(120);
  expect([window.get('a', 'sum'), window.get('b', 'sum')]).toEqual([4, 2]);
  window.clear();
  window.push('b', 8, 130);
  expect(window.top('sum', 5)).toEqual([{ key: 'b', value: 8 }]);
});

test('maxKeys counts the keys alive after the call', () => {
  const window = new KeyedWindow({ stats: ['count'], duration: 10, maxKeys: 2 });
  window.pushMany(['a', 'b'], [1, 1], [0, 5]);
  expect(() => window.push('c', 1, 9)).toThrow(RangeError);
  expect(() => window.pushMany(['a', 'c'], [1, 1], [6, 7])).toBeRefused('LIMIT', 'maxKeys');
  expect(window.top('count', 9)).toEqual([
    { key: 'a', value: 1 },
    { key: 'b', value: 1 },
  ]);
  window.push('c', 1, 10);
  expect(window.keys().sort()).toEqual(['b', 'c']);
  window.pushMany(
    range(100),
    range(100),
    range(100, (i) => 100 + 5 * i),
  );
  expect(window.keys().sort()).toEqual([98, 99]);
});

test.each([{}, { step: 50 }])('keys and items that pass through leave memory flat, with %j', (more) => {
  const stats = ['count', more.step ? 'approxDistinct' : 'topK'];
  const window = new KeyedWindow({ stats, duration: 100, ...more });
  function usedAfter(from, to) {
    for (let i = from; i < to; i++) window.push(`key-${i}`, `item-${i}`, i);
    expect(window.keys()).toHaveLength(100);
    return memoryUsage().used;
  }
  const early = usedAfter(0, 20_000);
  expect(usedAfter(20_000, 120_000) - early).toBeLessThan(100_000);
});

test.each([1, 40])('a key with %i missing values and none to hold is forgotten', (events) => {
  const windows = new KeyedWindow({ duration: 100, stats: ['timeWeightedMean'] });
  windows.push('gauge', 5, 1000);
  for (let i = 0; i < events; i++) windows.push('blank', null, 1000 + i);
  windows.advance(2000);
  expect(windows.keys()).toEqual(['gauge']);
});
