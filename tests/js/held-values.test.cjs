const { KeyedWindow, SlidingWindow } = require('windrow');
const { delayed, orderedEvents, withKeys } = require('./support/data.cjs');
const { DELIVERIES } = require('./support/deliveries.cjs');
require('./support/matchers.cjs');
const { seeded } = require('./support/random.cjs');
const { WindowModel } = require('./support/window-model.cjs');

const stats = ['timeWeightedMean'];

describe.each(DELIVERIES)('delivered %s', (_, deliver) => {
  describe.each([SlidingWindow, KeyedWindow])('the timeWeightedMean of a %p', (Class) => {
    test.each([undefined, 15, 400, Infinity])('follows late and missing values, with staleAfter %p', (staleAfter) => {
      const random = seeded(1);
      const keys = Class === KeyedWindow ? [...'abcd'] : [undefined];
      const ordered = orderedEvents(random, 130, { gap: 40, ...(!staleAfter && { shape: random }) });
      const events = withKeys(random, delayed(random, ordered, 0.15, 200), keys);
      const options = { stats, duration: 120, staleAfter, clock: 'event' };
      const models = keys.map(() => new WindowModel(options));
      let taken = 0;
      deliver(Class, options, events, (window, pushed) => {
        for (const event of events.slice(taken, (taken = pushed))) {
          models.forEach((model) => model.advance(event.time));
          models[keys.indexOf(event.key)].push(event);
        }
        keys.forEach((key, i) => models[i].verify(window.read(key), `${key} after ${pushed}`));
      });
    });
  });
});

test('it stays among its values after a pop and a late event', () => {
  const window = new SlidingWindow({ duration: 1000, stats });
  window.pushMany([1, 1], [900, 950]);
  window.pop();
  window.push(1, 100);
  expect(window.get('timeWeightedMean')).toBe(1);
});

test.each([true, false])('it is the same whether it was read before (%p) or not', (reads) => {
  const window = new KeyedWindow({ duration: 100, stats });
  for (let i = 0; i < 40; i++) window.push('a', 0, 90);
  window.push('a', 1000, 0);
  window.advance(110);
  if (reads) window.read('a');
  window.push('a', 0, 0);
  expect(window.get('a', 'timeWeightedMean')).toBe(0);
});

test.each([
  ['only missing values', {}, [null]],
  ['a value that has gone stale', { staleAfter: 50 }, [2000]],
  ['a hold that a missing value ended', { staleAfter: Infinity }, [2000, null]],
])('a key with %s makes room under maxKeys', (_, more, values) => {
  const window = new KeyedWindow({ duration: 100, stats, maxKeys: 1, ...more });
  values.forEach((value, time) => window.push('heater', value, time));
  expect(() => window.push('lamp', 1, 99)).toBeRefused('LIMIT', 'maxKeys');
  window.push('lamp', 1, 150);
  expect([window.keys(), window.get('heater', 'timeWeightedMean')]).toEqual([['lamp'], NaN]);
});

test('a NaN that held for no time has no effect once it has left', () => {
  const window = new SlidingWindow({ size: 2, duration: 20, stats });
  window.pushMany([NaN, 8, 3], [100, 100, 100]);
  expect(window.get('timeWeightedMean')).toBe(3);
});

test('staleAfter is refused where nothing would heed it', () => {
  expect(() => new KeyedWindow({ duration: 9, stats: ['mean'], staleAfter: 5 })).toBeRefused(
    'INVALID_OPTION',
    'staleAfter',
  );
});
