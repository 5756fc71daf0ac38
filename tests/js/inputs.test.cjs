const { KeyedWindow, rolling, SlidingWindow, TiltedHistory } = require('windrow');
const { inChild } = require('./support/child.cjs');
require('./support/matchers.cjs');

describe('a value', () => {
  const ways = [
    (window, value) => window.push(value),
    (window, value) => window.pushMany([value]),
    (window, value) => window.pushPair(value, 1),
  ];
  const readAfter = (push, value) => {
    const window = new SlidingWindow({ stats: ['count', 'sum'], size: 2 });
    push(window, value);
    return { ...window.read(), length: window.length };
  };

  test.each([
    [' 412.50 ', 412.5],
    ['1e3', 1000],
    ['-.5', -0.5],
    ['+7', 7],
    [12n, 12],
    [5e-324, 5e-324],
  ])('%p is %p', (value, sum) => {
    for (const push of ways) expect(readAfter(push, value)).toEqual({ count: 1, sum, length: 1 });
    expect(rolling([value], { stats: ['sum'], size: 1 }).sum[0]).toBe(sum);
  });

  test.each([null, undefined, '', ' \t'])('%p takes a place and is not counted', (value) => {
    for (const push of ways) expect(readAfter(push, value)).toEqual({ count: 0, sum: 0, length: 1 });
  });

  test.each([['1,5'], ['12abc'], ['0x10'], ['1 000'], [true], [{}], [[1]], [new Date(0)], [Symbol('x')], [Object(1)]])(
    '%p is refused',
    (value) => {
      for (const push of ways) expect(() => readAfter(push, value)).toBeRefused('INVALID_VALUE');
    },
  );

  test('in a hole of an array is missing', () => {
    expect([...rolling(Object.assign([], { 0: 1, 2: 3 }), { stats: ['count'], size: 3 }).count]).toEqual([1, 1, 2]);
  });

  test('that is a NaN stays a NaN, whatever its bits', () => {
    const patterns = [
      0x7ff8000000000001n,
      0xfff8000000000000n,
      0x7ff0000000000001n,
      0xffffffffffffffffn,
      0x7ff80000000007a2n,
    ];
    const values = new Float64Array(BigUint64Array.from(patterns).buffer);
    const window = new SlidingWindow({ stats: ['count', 'max'] });
    window.pushMany(values);
    values.forEach((value) => window.push(value));
    expect(window.read()).toEqual({ count: 10, max: NaN });
    expect(rolling(values, { stats: ['count'], size: 9 }).count.at(-1)).toBe(5);
  });

  test.each([Float32Array, Int8Array, Uint32Array, BigInt64Array])('may come in a %p', (Type) => {
    const window = new SlidingWindow({ stats: ['sum', 'timeOfMax'], duration: 50 });
    window.pushMany(Type.from(['1', '20', '3']), Type.from(['0', '60', '70']));
    expect(window.read()).toEqual({ sum: 23, timeOfMax: 60 });
  });

  test('stays text when the statistics only count, and 64-bit ids stay apart', () => {
    const window = new SlidingWindow({ stats: ['count', 'distinct'] });
    window.pushMany(['1,5', '1.0', '1.00', ' ', 2n ** 60n, 2n ** 60n + 1n]);
    expect(window.read()).toEqual({ count: 5, distinct: 5 });
  });
});

describe('a time', () => {
  const NOON = Date.UTC(2014, 1, 1, 12);

  function readTime(time, timeUnit) {
    const [single, batch] = [1, 2].map(() => new SlidingWindow({ stats: ['timeOfMax'], duration: '1s', timeUnit }));
    batch.pushMany([1], [time]);
    single.push(1, time);
    expect(batch.read()).toEqual(single.read());
    return single.get('timeOfMax');
  }

  test.each([
    [NOON, NOON],
    [BigInt(NOON), NOON],
    [String(NOON), NOON],
    [new Date(NOON), NOON],
    ['2014-02-01T12:00:00Z', NOON],
    ['2014-02-01 12:00:00', NOON],
    ['2014-02-01T17:30:00+05:30', NOON],
    ['2014-02-01T12:00:00.000500000Z', NOON + 0.5],
    ['2014-02-01', NOON - 12 * 3_600_000],
    ['1969-12-31T23:59:59', -1000],
    [0, 0],
  ])('%p is %p', (time, expected) => expect(readTime(time)).toBe(expected));

  test.each([
    ['s', NOON / 1000 + 0.001],
    ['us', (NOON + 1) * 1000],
    ['ns', BigInt(NOON + 1) * 1_000_000n],
    ['ns', `${NOON + 1}000000`],
    ['s', '2014-02-01T12:00:00.001'],
    ['ns', new Date(NOON + 1)],
  ])('in %s, %p comes out in milliseconds', (timeUnit, time) => expect(readTime(time, timeUnit)).toBe(NOON + 1));

  test.each([NaN, Infinity, new Date(NaN), '01/02/2014', '2014-02-30', 'Feb 1 14', true, {}, 1e300])(
    '%p is refused',
    (time) => {
      const window = new SlidingWindow({ stats: ['count'], duration: '1s' });
      expect(() => window.push(1, time)).toBeRefused('INVALID_TIME');
      expect(() => window.advance(time)).toBeRefused('INVALID_TIME');
      expect(() => window.pushMany([1, 1], [0, time])).toBeRefused('INVALID_TIME', '[1]');
      expect(window.length).toBe(0);
    },
  );

  test('takes timeUnit in events and advance, but not in ranges or the origin', () => {
    const history = new TiltedHistory({ partition: '1s', retain: '1m', timeUnit: 's', origin: 10_500 });
    history.pushMany(Float64Array.of(1, 2), Float64Array.of(11, 12));
    history.advance(14);
    expect(history.query({ from: 11_500, to: 12_500 })).toMatchObject({ stats: { sum: 2 }, from: 11_500, to: 12_500 });
    expect(history.layout().at(-1).to).toBe(13_500);
  });

  test.each(['America/St_Johns', 'Asia/Tokyo'])('without a zone is UTC even in %s', (TZ) => {
    const script = ({ SlidingWindow }) => {
      const window = new SlidingWindow({ stats: ['timeOfMin', 'timeOfMax'] });
      window.pushMany([1, 2], ['2014-03-09', '2014-03-09 02:30:00']);
      return { ...window.read(), local: new Date(0).getTimezoneOffset() !== 0 };
    };
    const [timeOfMin, timeOfMax] = [Date.UTC(2014, 2, 9), Date.UTC(2014, 2, 9, 2, 30)];
    expect(inChild(script, { env: { TZ } })).toEqual({ timeOfMin, timeOfMax, local: true });
  });
});

describe('a duration', () => {
  test.each([
    [250, 250],
    ['250ms', 250],
    ['1.5s', 1500],
    ['5m', 3e5],
    ['5 min', 3e5],
    ['1h30m', 54e5],
    ['7d', 6048e5],
    ['2w', 12096e5],
  ])('%p is %p ms, open at its start', (duration, length) => {
    const window = new SlidingWindow({ stats: ['sum'], duration });
    window.pushMany([1, 2, 4], [0, 1, length]);
    expect(window.get('sum')).toBe(6);
  });

  test.each([0, -1, '0s', '-5m', NaN, Infinity, '1mo', '1 year', '1M', 'soon', '', true])(
    '%p is refused',
    (duration) => {
      expect(() => new SlidingWindow({ stats: ['sum'], duration })).toBeRefused('INVALID_DURATION', 'duration');
    },
  );
});

describe('a key', () => {
  test('is given back as it came', () => {
    const keys = [7, '7', '', '__proto__', 'constructor', 1.5, '🌾', '\udc00', 'a\0b', 'a'];
    const window = new KeyedWindow({ stats: ['sum'], size: 2 });
    keys.forEach((key, i) => window.push(key, -i));
    expect(window.top('sum', 99).map(({ key }) => key)).toEqual(keys);
    expect(new Set(window.keys())).toEqual(new Set(keys));
  });

  test.each([null, undefined, true, {}, NaN, 1n])('%p is refused', (key) => {
    const window = new KeyedWindow({ stats: ['sum'], size: 2 });
    expect(() => window.push(key, 1)).toBeRefused('INVALID_KEY');
    expect(() => window.pushMany(['a', key], [1, 1])).toBeRefused('INVALID_KEY', '[1]');
    expect(() => window.read(key)).toBeRefused('INVALID_KEY');
    expect(window.keys()).toEqual([]);
  });
});

test.each([
  ['us', '1s', 1e6, (ticks) => ticks],
  ['us', '0.3ms', 300, (ticks) => 1.7e15 + ticks],
  ['ns', '2.5ms', 2.5e6, BigInt],
  ['s', '100ms', 1e5, (ticks) => ticks / 1e6],
])('in %s, an event exactly %s old has left, and one a tick younger has not', (timeUnit, duration, span, spell) => {
  const options = { duration, timeUnit, stats: ['count'] };
  for (let first = 1; first < 3000; first += 7) {
    const times = [first, first + 1, first + span].map(spell);
    const [lone, keyed] = [new SlidingWindow(options), new KeyedWindow(options)];
    for (const time of times) lone.push(1, time);
    keyed.pushMany(['k', 'k', 'k'], [1, 1, 1], times);
    const rolled = (closed) => rolling([1, 1, 1], { ...options, times, closed }).count[2];
    const counts = [lone.get('count'), keyed.get('k', 'count'), rolled('right'), rolled('both')];
    expect([first, ...counts]).toEqual([first, 2, 2, 2, 3]);
    for (const window of [lone, keyed]) window.dispose();
  }
});
