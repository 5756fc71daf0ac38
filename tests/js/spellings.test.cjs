const { rolling, SlidingWindow } = require('windrow');
const { ingester } = require('windrow/feed');
require('./support/matchers.cjs');
const { seeded } = require('./support/random.cjs');

const timesOf = (times, timeUnit) => [
  ...rolling(new Float64Array(times.length), { stats: ['timeOfMax'], size: 1, times, timeUnit }).timeOfMax,
];

describe('a time', () => {
  test.each([
    '2024/03/01 10:00',
    '2024/3/1 10:00:00',
    '2024.03.01 10:00',
    '2024-03-01T10',
    '2024-03-01 10:00 AM',
    '2024-03-01 3:30 pm +05:30',
    '2024-03-01 12:00 AM -1000',
    '20240301T100000Z',
    '20240301T1100+01',
    '20240301T100000.000',
    '1 Mar 2024 10:00',
    '01-MAR-2024 10:00',
    '1 March 2024, 10:00',
    'Fri, 01 Mar 2024 10:00:00 GMT',
    'Fri, 1 Mar 2024 05:00 -0500 (EST)',
    'Fri Mar  1 10:00:00 2024',
    'Fri Mar 01 11:00:00 +0100 2024',
    'Fri Mar 01 2024 11:00:00 GMT+0100 (Central European Standard Time)',
    '01/Mar/2024:11:00:00 +0100',
    '2024-03-01 10:00:00 GMT',
    '2024-03-01 10:00:00 +0000 UTC',
    '2024-03-01T11:00:00+01:00[Europe/Paris]',
    '2024-03-01T05:00:00\u221205:00',
    'Mar 1, 2024 10:00:00',
    'Mar 1, 2024 @ 10:00:00.000',
    'March 1st, 2024 at 10 AM',
    'Mar. 1, 2024, 10:00:00\u202fAM',
    'Mar  1 10:00:00 2024',
    '2024-03-01T11+01',
    '2024-03-01T15:29:60+05:30',
    'Fri,1  Mar\t2024  05:00:00  -0500  (EST)',
  ])('%p is ten o’clock', (text) => expect(timesOf([text])).toEqual([Date.UTC(2024, 2, 1, 10)]));

  test.each(['1 Mar 2024', '2024/03/01', '2024-3-1', '2024-03', '2024-02-29T24:00'])('%p is midnight', (text) => {
    expect(timesOf([text])).toEqual([Date.UTC(2024, 2, 1)]);
  });

  test('in plain ISO 8601 reads as it does with an offset', () => {
    const { int } = seeded(2);
    const fraction = () => `.${int(1e8, 1e9 - 1)}`.slice(0, int(0, 10)).replace(/\.$/, '');
    const texts = Array.from({ length: 500 }, (_, i) => new Date(-6e13 + i * 4e11 + int(0, 1e9)).toISOString()).map(
      (text) => text.slice(0, 19) + fraction(),
    );
    const expected = timesOf(texts.map((text) => `${text}+00:00`));
    for (const end of ['', 'Z']) expect(timesOf(texts.map((text) => text + end))).toEqual(expected);
  });

  test('in the first century is not moved to the twentieth', () => {
    expect(timesOf(['0024-03-01'])).toEqual([new Date(0).setUTCFullYear(24, 2, 1)]);
  });

  test.each([
    '01/03/2024',
    '1 Mar 24',
    '1 Mars 2024',
    '30 Feb 2024',
    '2023/02/29',
    '2024/13/01',
    '2024-00-01',
    '0001-13-01',
    '2024/03-01',
    '2024-03-01 10-15',
    '2024-03-01 13:00 PM',
    '2024-03-01 10:00 CST',
    '2024-03-01 10:00 GMT+1',
    '2024-03-01T10:00[Europe/Paris]',
    '20240301T250000Z',
    '2024-03-01 100',
    '2024-03-01T10:29:60Z',
    '2024-03-01T10:59:61Z',
    'Feb 30, 2024',
    '2023-02-29T10:00:00Z',
    'Mar 1, 24',
    'Mar 1 10:00:00',
  ])('%p is refused', (text) => expect(() => timesOf([text])).toBeRefused('INVALID_TIME', text));

  test.each(['Fri,', 'Mar 1', '1 Mar 2024', '2024-03-01 10:00', '2024-03-01 10:00 +01:00'])(
    '%p and a million blanks is refused',
    (start) => expect(() => timesOf([`${start}${' '.repeat(1e6)}? 2024`])).toBeRefused('INVALID_TIME'),
  );

  test.each([
    ['s', Float64Array, 1.7e9],
    ['s', Int32Array, -1e9],
    ['us', Float64Array, 1.7e15],
    ['ms', BigInt64Array, 1.7e12],
    ['us', BigUint64Array, 1e16],
    ['ns', BigInt64Array, 1.7e18],
    ['ns', BigInt64Array, -1.7e18],
  ])('in %s reads the same from a %p near %p as from an array', (unit, Type, start) => {
    const { int } = seeded(1);
    const steps = Array.from({ length: 500 }, (_, i) => i * 1_000_003 + int(0, 999_999));
    const times = Type.from(steps, (step) => (/Big/.test(Type.name) ? BigInt(start) + BigInt(step) : start + step / 8));
    expect(timesOf(times, unit)).toEqual(timesOf([...times], unit));
  });

  test.each([NaN, 1e300])('%p is found among the unordered times of a typed array', (bad) => {
    const window = new SlidingWindow({ stats: ['count'], duration: 10, timeUnit: 's' });
    expect(() => window.pushMany([1, 1, 1], Float64Array.of(2, bad, 1))).toBeRefused('INVALID_TIME', '[1]');
  });
});

describe('a value', () => {
  test.each([
    ['NaN', NaN],
    ['-nan', NaN],
    ['Infinity', Infinity],
    [' +Inf ', Infinity],
    ['-inf', -Infinity],
    ['\u2212Infinity', -Infinity],
    ['\u22122.5e\u22121', -0.25],
  ])('%p is %p', (text, value) => {
    expect(rolling([text], { stats: ['last', 'count'], size: 1 })).toEqual({
      last: Float64Array.of(value),
      count: Float64Array.of(1),
    });
  });

  test.each(['info', 'nana', '--1', '1\u22122'])('%p is refused', (text) => {
    expect(() => rolling([text], { stats: ['sum'], size: 1 })).toBeRefused('INVALID_VALUE');
  });

  test('that is not finite stays text as an item, and is invalid in a feed', () => {
    const items = new SlidingWindow({ stats: ['distinct'] });
    items.pushMany(['inf', 'Infinity', '+Inf']);
    expect(items.get('distinct')).toBe(3);
    const window = new SlidingWindow({ stats: ['sum'] });
    const ingest = ingester({ value: 'v', into: [window], onError() {} });
    ingest(['NaN', '+Inf', '\u22122'].map((v) => ({ v })));
    expect([window.get('sum'), ingest.counters.invalid]).toEqual([-2, 2]);
  });
});

describe('a duration', () => {
  test.each([
    ['PT5M', 3e5],
    ['P1DT2H', 936e5],
    ['P2W', 12096e5],
    ['PT1M0,5S', 60_500],
    ['12ms', 12],
    ['250MS', 250],
  ])('%p is %p ms', (duration, length) => {
    expect(rolling([1, 2, 4], { stats: ['sum'], duration, times: [0, 1, length] }).sum[2]).toBe(6);
  });

  test.each([
    ['P1M', 'months'],
    ['P1Y2D', 'years'],
    ['1MS', 'pandas'],
    ['12MS', 'pandas'],
    ['P', '5m'],
    ['P1DT', '5m'],
    ['P5H', '5m'],
    ['-PT5M', 'above zero'],
  ])('%p is refused', (duration, words) => {
    expect(() => new SlidingWindow({ stats: ['sum'], duration })).toBeRefused('INVALID_DURATION', words);
  });
});

describe('a suggestion', () => {
  function suggestionFor(options) {
    try {
      return new SlidingWindow({ stats: ['sum'], ...options });
    } catch ({ code, message }) {
      expect(code).toMatch(/^WINDROW_UNKNOWN_/);
      return /Did you mean '(.*)'/.exec(message)?.[1];
    }
  }

  test.each([
    ['approxMedian', 'approxP50'],
    ['percentile95', 'p95'],
    ['P95', 'p95'],
    ['time_of_max', 'timeOfMax'],
    ['maen', 'mean'],
    ['mx', 'max'],
    ['increase', undefined],
    ['ema', undefined],
    ['mad', undefined],
    ['range', undefined],
    ['p999', undefined],
  ])('for the statistic %p is %p', (name, meant) => expect(suggestionFor({ stats: [name] })).toBe(meant));

  test('for an option that is like none gives way to the list', () => {
    expect(suggestionFor({ offset: 0 })).toBeUndefined();
    expect(() => new SlidingWindow({ stats: ['sum'], offset: 0 })).toThrow(/It takes .*duration/);
  });
});
