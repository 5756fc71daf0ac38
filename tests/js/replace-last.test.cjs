const { KeyedWindow, restore, SlidingWindow } = require('windrow');
const { delayed, orderedEvents, range, withKeys } = require('./support/data.cjs');
require('./support/matchers.cjs');
const { pushBatch, pushOne } = require('./support/push.cjs');
const { seeded } = require('./support/random.cjs');
const { BASIC, EVERY, UNTIMED } = require('./support/stat-names.cjs');

const DECAYED = ['mean', 'variance', 'correlation'];

describe.each([SlidingWindow, KeyedWindow])('in a %p', (Class) => {
  const keys = Class === KeyedWindow ? ['a', 'b'] : [undefined];
  const replace = (window, key, value) => window.replaceLast(...(key ? [key] : []), value);

  test.each([
    ['of one event', { stats: UNTIMED, size: 1 }],
    ['by size', { stats: [...UNTIMED, 'histogram'], buckets: [3], size: 9 }],
    ['of a few sums', { stats: ['sum', 'std'], size: 70, nan: 'skip' }],
    ['under DABA', { stats: UNTIMED, size: 70, algorithm: 'daba' }],
    ['with no bound', { stats: BASIC }],
    ['by duration', { stats: EVERY, duration: 1500 }],
    ['by duration under DABA', { stats: EVERY, duration: 1500, algorithm: 'daba', staleAfter: 30 }],
    ['under decay by event', { stats: DECAYED, decay: { span: 4, adjust: false } }],
    ['under decay by time', { stats: [...DECAYED, 'sumRate'], decay: { halfLife: '1s' } }],
  ])('%s, replaceLast is as if the event had come with that value', (_, options) => {
    const random = seeded(1);
    const isTimed = Boolean(options.duration ?? options.decay?.halfLife);
    const events = withKeys(random, delayed(random, orderedEvents(random, 220), isTimed ? 0.1 : 0, 300), keys);
    const odd = () => random.pick([1e20, NaN, Infinity, null, -5]);
    const [newest, truth] = [new Map(), new Class(options)];
    let window = new Class(options);
    for (const event of events) {
      const { key, x, time } = event;
      pushOne(truth, options.stats, event);
      const isNewest = !(time < newest.get(key)?.time);
      if (isNewest) newest.set(key, event);
      (random() < 0.5 ? pushOne : (to, stats, one) => pushBatch(to, stats, [one]))(window, options.stats, {
        ...event,
        x: isNewest ? odd() : x,
      });
      for (let turns = random.int(0, 2); turns > 0; turns--) {
        if (random() < 0.5) window.read(key);
        if (random() < 0.02) window = restore(window.snapshot());
        replace(window, key, odd());
      }
      replace(window, key, newest.get(key).x);
      if (random() < 0.3) expect(window.read(key)).toEqualToRounding(truth.read(key));
    }
  });

  test('a replaced item is gone, however many pass', () => {
    const window = new Class({ size: 3, stats: ['topK', 'distinct', 'approxDistinct'] });
    for (const x of ['tea', 'jam']) pushOne(window, [], { key: keys[0], x });
    range(3000, (i) => replace(window, keys[0], `item ${i}`));
    replace(window, keys[0], 'tea');
    expect(window.read(keys[0])).toEqual({ topK: [{ value: 'tea', count: 2 }], distinct: 1, approxDistinct: 1 });
  });

  test('replaceLast is refused with no event, a bad value or a step, and changes nothing', () => {
    const [window, stepped] = [{}, { step: 5 }].map((more) => new Class({ duration: 10, stats: ['sum'], ...more }));
    expect(() => replace(window, keys[0], 1)).toBeRefused('INVALID_ARGUMENT', 'no event');
    for (const either of [window, stepped]) pushOne(either, [], { key: keys[0], x: 2, time: 0 });
    expect(() => replace(stepped, keys[0], 1)).toBeRefused('INVALID_ARGUMENT', 'step');
    expect(() => replace(window, keys[0], 'tea')).toBeRefused('INVALID_VALUE');
    expect(window.read(keys[0])).toEqual({ sum: 2 });
    window.advance(10);
    expect(() => replace(window, keys[0], 1)).toBeRefused('INVALID_ARGUMENT', 'no event');
  });
});
