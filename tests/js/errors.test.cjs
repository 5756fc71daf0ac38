const { KeyedHistory, KeyedWindow, rolling, SlidingWindow, TiltedHistory } = require('windrow');
require('./support/matchers.cjs');
const { keyFor, KINDS, observe } = require('./support/objects.cjs');
const { pushBatch, pushOne, takesPairs } = require('./support/push.cjs');
const { seeded } = require('./support/random.cjs');

describe('a window refuses', () => {
  test.each([
    ['an unknown option, with the nearest', { duraton: 5 }, 'UNKNOWN_OPTION', "'duration'"],
    ["'avg', suggesting 'mean'", { stats: ['avg'] }, 'UNKNOWN_STAT', "'mean'"],
    ['a misspelt statistic', { stats: ['kurtosys'] }, 'UNKNOWN_STAT', "'kurtosis'"],
    ['a percentile above 100', { stats: ['p101'] }, '.+', 'p101'],
    ['a name that every object has', { stats: ['constructor'] }, 'UNKNOWN_STAT', 'constructor'],
    ['no statistics', { stats: [] }, '.+', 'stats'],
    ['statistics that are not a list', { stats: 'mean' }, '.+', 'stats'],
    ['a size of 0', { size: 0 }, 'INVALID_OPTION', 'size'],
    ['a fractional size', { size: 2.5 }, 'INVALID_OPTION', 'size'],
    ['a size in text', { size: '5' }, 'INVALID_OPTION', 'size'],
    ['an unknown algorithm', { algorithm: 'fast' }, 'INVALID_OPTION', 'daba'],
    ['an unknown clock', { duration: 5, clock: 'wall' }, 'INVALID_OPTION', 'live'],
    ['an unknown timeUnit', { timeUnit: 'sec' }, 'INVALID_OPTION', 'timeUnit'],
    ['an unknown nan', { nan: true }, 'INVALID_OPTION', 'skip'],
    ['a negative ddof', { ddof: -1 }, 'INVALID_OPTION', 'ddof'],
    ['an accuracy of 0', { accuracy: 0 }, '.+', 'accuracy'],
    ['an accuracy of NaN', { accuracy: NaN }, '.+', 'accuracy'],
    ['a precision of 3', { precision: 3 }, '.+', 'precision'],
    ['rate without a duration', { stats: ['rate'], size: 5 }, '.+', 'duration'],
    ['a step without a duration', { step: 5 }, '.+', 'duration'],
    ['a step that does not divide the duration', { duration: 10, step: 3 }, '.+', 'step'],
    ['a step with a size', { duration: 10, step: 5, size: 3 }, '.+', 'size'],
    ['onStep without a step', { duration: 10, onStep() {} }, '.+', 'step'],
    ['an onStep that is no function', { duration: 10, step: 5, onStep: 'log' }, '.+', 'onStep'],
    ['an exact quantile over panes', { stats: ['p99'], duration: 10, step: 5 }, '.+', 'approxP'],
  ])('%s', (_, options, code, words) => {
    for (const Class of [SlidingWindow, KeyedWindow]) {
      expect(() => new Class({ stats: ['sum'], ...options })).toBeRefused(code, words);
    }
  });

  test('to give a statistic that it was not asked for', () => {
    const window = new SlidingWindow({ stats: ['sum'] });
    for (const stat of ['max', 'toString', '__proto__', undefined]) expect(() => window.get(stat)).toBeRefused('.+');
    expect(() => new KeyedWindow({ stats: ['sum'], size: 1 }).top('max', 1)).toBeRefused('.+', 'max');
  });

  test('to pop more than it holds, or a number that is no count', () => {
    const window = new SlidingWindow({ stats: ['sum'] });
    window.pushMany([1, 2, 4]);
    expect(() => window.pop(4)).toThrow(RangeError);
    for (const count of [4, -1, 0.5, NaN, '1']) expect(() => window.pop(count)).toBeRefused('INVALID_ARGUMENT');
    window.pop();
    expect(window.get('sum')).toBe(6);
  });

  test('a single value for statistics of pairs', () => {
    const window = new SlidingWindow({ stats: ['slope'] });
    expect(() => window.push(1)).toBeRefused('.+', 'pushPair');
    expect(() => window.pushMany([1])).toBeRefused('.+', 'pushPair');
  });

  test('batches that are not arrays, or whose lengths differ', () => {
    const window = new SlidingWindow({ stats: ['count'], duration: 5 });
    const notArrays = [5, '123', null, new Set([1]), new DataView(new ArrayBuffer(8))];
    for (const values of notArrays) expect(() => window.pushMany(values)).toBeRefused('INVALID_ARGUMENT');
    expect(() => window.pushMany([1, 2], [1])).toBeRefused('INVALID_ARGUMENT', 'times');
    expect(() => window.pushPairs([1, 2], [1], [1, 2])).toBeRefused('INVALID_ARGUMENT');
    expect(window.length).toBe(0);
  });
});

describe('a history refuses', () => {
  test.each([
    ['no partition', { partition: undefined }, 'partition'],
    ['no retention', { retain: undefined }, 'retain'],
    ['one drawer', { drawers: 1 }, 'drawers'],
    ['an origin that is no time', { origin: 'yesterday' }, 'yesterday'],
    ["a window's option", { size: 5 }, 'size'],
    ...['median', 'p99', 'distinct', 'topK'].map((stat) => [stat, { stats: [stat] }, stat]),
  ])('%s', (_, options, words) => {
    for (const Class of [TiltedHistory, KeyedHistory]) {
      expect(() => new Class({ partition: '1s', retain: '1h', ...options })).toBeRefused('.+', words);
    }
  });

  test.each([
    ['query', { from: 9000, to: 1000 }],
    ['query', { last: '1m', from: 0 }],
    ['query', { last: 0 }],
    ['query', { form: 0 }],
    ['query', { from: NaN, to: 5 }],
    ['series', { points: 0 }],
    ['series', { points: 5, every: '1s' }],
  ])('%s(%j)', (method, request) => {
    const history = new TiltedHistory({ partition: '1s', retain: '1h' });
    history.push(1, 5000);
    expect(() => history[method](request)).toBeRefused('.+');
  });
});

test('missing options are refused by every entry point', () => {
  for (const Class of [SlidingWindow, KeyedWindow, TiltedHistory, KeyedHistory]) {
    expect(() => new Class()).toBeRefused('INVALID_OPTION');
  }
  expect(() => rolling([1])).toBeRefused('INVALID_OPTION');
});

test('changing the options afterwards changes nothing', () => {
  const options = { stats: ['sum'], size: 2 };
  const window = new SlidingWindow(options);
  Object.assign(options, { size: 1 }).stats.push('max');
  window.pushMany([1, 2, 4]);
  expect(window.read()).toEqual({ sum: 6 });
});

test.each(KINDS)('a refused call leaves $name as it was, however long the batch', (kind) => {
  const { stats } = kind.options;
  const events = kind.events(seeded(1), 30_000);
  const [target, twin] = [kind.create(), kind.create()];
  for (const either of [target, twin]) pushBatch(either, stats, events.slice(0, 100));
  const last = { ...events.at(-1), key: kind.keyed ? keyFor(kind.options, { key: 'new', time: 0 }) : undefined };
  for (const flaw of [{ x: 'oops' }, { time: NaN }, ...(takesPairs(stats) ? [{ y: true }] : [])]) {
    expect(() => pushOne(target, stats, { ...last, ...flaw })).toBeRefused('INVALID_(VALUE|TIME)');
    expect(() => pushBatch(target, stats, [...events, { ...last, ...flaw }])).toBeRefused('.+', '[30000]');
  }
  for (const either of [target, twin]) pushBatch(either, stats, events.slice(100, 110));
  expect(observe(target)).toEqual(observe(twin));
});
