const { KeyedWindow, memoryUsage, rolling, SlidingWindow } = require('windrow');
const { columnOf, delayed, orderedEvents, range, START, withKeys } = require('./support/data.cjs');
const { DELIVERIES, PUSHES } = require('./support/deliveries.cjs');
require('./support/matchers.cjs');
const { PANDAS_CASES, rowsThatDiffer } = require('./support/pandas.cjs');
const { takesPairs } = require('./support/push.cjs');
const { seeded } = require('./support/random.cjs');

const MOMENTS = ['mean', 'variance', 'std', 'covariance', 'correlation'];

/** Compares the read of the newest event's key with that row of `expected`. */
function followRows(deliver, options, events, expected) {
  const wrong = [];
  deliver(events[0].key ? KeyedWindow : SlidingWindow, options, events, (window, pushed) => {
    const read = window.read(events[pushed - 1].key);
    for (const stat of options.stats) {
      if (rowsThatDiffer([read[stat]], [expected[stat][pushed - 1]]).length === 0) continue;
      wrong.push(`${stat} after ${pushed} is ${read[stat]}, not ${expected[stat][pushed - 1]}`);
    }
  });
  expect(wrong).toEqual([]);
}

describe.each(PUSHES)('pushed %s', (_, deliver) => {
  test.each(PANDAS_CASES.filter(({ options }) => !options.minCount))('a window of $name is what pandas gives', (it) => {
    const events = it.values.map((x, i) => ({ x, y: it.y?.[i], time: it.times?.[i], key: it.by && `key ${it.by[i]}` }));
    followRows(deliver, { ...it.options, timeUnit: 'ms' }, events, it.expected);
  });

  test.each([{ span: 5 }, { alpha: 0.2, adjust: false }, { halfLife: '80ms' }])(
    'a window with %j agrees with rolling, past NaNs and infinities',
    (decay) => {
      const random = seeded(1);
      const shape = () => (random() < 0.1 ? random.pick([null, NaN, Infinity, -Infinity]) : 1000 + random());
      const plain = orderedEvents(random, 160, { shape });
      for (const stats of [['mean'], [...MOMENTS, ...(decay.halfLife ? ['rate', 'sumRate'] : [])]]) {
        for (const events of [plain, withKeys(random, plain, [...'abc'])]) {
          const columns = {
            times: columnOf(events, 'time'),
            y: takesPairs(stats) ? columnOf(events, 'y') : undefined,
            by: events[0].key && columnOf(events, 'key'),
          };
          followRows(deliver, { decay, stats }, events, rolling(columnOf(events, 'x'), { decay, stats, ...columns }));
        }
      }
    },
  );
});

describe.each(DELIVERIES)('delivered %s', (_, deliver) => {
  test.each([SlidingWindow, KeyedWindow])(
    'late events take their true weight in a %p, at an offset of 1e9',
    (Class) => {
      const random = seeded(2);
      const plain = delayed(random, orderedEvents(random, 160, { shape: () => 1e9 + 100 * random() }), 0.3, 600);
      const events = Class === KeyedWindow ? withKeys(random, plain, ['a', 'b']) : plain;
      const options = {
        decay: { halfLife: '200ms' },
        clock: 'event',
        ddof: 0,
        stats: ['mean', 'variance', 'rate', 'sumRate'],
      };
      deliver(Class, options, events, (window, pushed) => {
        const { key } = events[pushed - 1];
        const own = events.slice(0, pushed).filter((event) => event.key === key);
        const { now } = window;
        const total = (term) => own.reduce((sum, { x, time }) => sum + 2 ** ((time - now) / 200) * term(x - 1e9), 0);
        const weight = total(() => 1);
        const mean = total((x) => x) / weight;
        const rate = (weight * Math.LN2) / 0.2;
        const variance = total((x) => (x - mean) ** 2) / weight;
        expect(window.read(key)).toEqualToRounding({ mean: 1e9 + mean, variance, rate, sumRate: rate * (1e9 + mean) });
      });
    },
  );
});

test('a key idle for 64 half-lives is forgotten, makes room, and starts afresh', () => {
  const window = new KeyedWindow({ decay: { halfLife: '1s' }, stats: ['mean'], maxKeys: 1 });
  window.push('a', 1e300, START);
  expect(() => window.push('b', 1, START + 63_999)).toBeRefused('LIMIT', 'maxKeys');
  window.push('b', 1e300, START + 64_000);
  window.push('b', 2, START + 128_000);
  window.push('a', 1, START);
  expect([window.groups(), window.dropped.late]).toEqual([[{ key: 'b', stats: { mean: 2 } }], 1]);
});

test.each([{ span: 20 }, { halfLife: '1s' }])('a key under %j takes at most 200 bytes in the module', (decay) => {
  const window = new KeyedWindow({ decay, stats: ['mean', 'std'] });
  const [before, keys] = [memoryUsage().used, range(20_000)];
  range(3, () => window.pushMany(keys, keys, Array(keys.length).fill(START)));
  expect((memoryUsage().used - before) / keys.length).toBeLessThanOrEqual(200);
  window.dispose();
});

test.each([
  [{ size: 3 }, 'size'],
  [{ duration: '1m' }, 'duration'],
  [{ step: '1m' }, 'step'],
  [{ gap: '1m' }, 'gap'],
  [{ stats: ['max'] }, 'max'],
  [{ stats: ['rate'] }, 'halfLife'],
  [{ rateOver: 'elapsed' }, 'rateOver'],
  [{ onStep() {} }, 'onStep'],
  [{ decay: { halfLife: 1000 } }, 'text'],
  [{ decay: { halfLife: '1s', adjust: false } }, 'adjust'],
])('decay with %j is refused', (options, words) => {
  expect(() => new KeyedWindow({ decay: { span: 3 }, stats: ['mean'], ...options })).toBeRefused(
    'INVALID_OPTION',
    words,
  );
});

test('under decay there is no pop, merge, span or sum', () => {
  const [window, other] = range(2, () => new SlidingWindow({ decay: { halfLife: '1s' }, stats: ['mean'] }));
  window.push(1, START);
  expect(() => window.pop()).toBeRefused('INVALID_ARGUMENT', 'decay');
  expect(() => window.merge(other)).toBeRefused('INVALID_ARGUMENT', 'duration');
  expect(() => window.read({ last: '1s' })).toBeRefused('INVALID_ARGUMENT', 'duration');
  expect(() => window.read({ stats: ['sum'] })).toBeRefused('INVALID_OPTION', 'decay');
});
