const { CustomWindow, KeyedHistory, KeyedWindow, SlidingWindow, TiltedHistory } = require('windrow');
const { ingester } = require('windrow/feed');
const { watch } = require('./support/recorder.cjs');

const T = Date.UTC(2025, 0, 1);
const sums = (options) => new SlidingWindow({ size: 100_000, stats: ['sum'], ...options });

test('one feed fills every kind of target, and each ignores the fields that it cannot use', () => {
  const all = sums();
  const byKey = new KeyedWindow({ duration: '1m', stats: ['weightedMean'] });
  const past = new TiltedHistory({ partition: '1s', retain: '1h' });
  const pastByKey = new KeyedHistory({ partition: '1s', retain: '1h' });
  const joined = new CustomWindow(
    { empty: () => '', unit: (text) => text, combine: (a, b) => a + b, finalize: (text) => text },
    { duration: '1s' },
  );
  const { ingest, counters } = watch({ key: 'k', y: 'w', time: 't', into: [all, byKey, past, pastByKey, joined] });
  ingest([
    { k: 'a', v: '10', w: 1, t: T },
    { k: 'a', v: '20', w: 3, t: T + 1000 },
    { k: 7, v: '5', w: 1, t: T + 1500 },
  ]);
  expect(all.get('sum')).toBe(35);
  expect([byKey.get('a', 'weightedMean'), byKey.get(7, 'weightedMean')]).toEqual([17.5, 5]);
  expect(past.query({ from: T + 1000, to: T + 2000 }).stats.sum).toBe(25);
  expect(pastByKey.query('a').stats.sum).toBe(30);
  expect(joined.read()).toBe('205');
  expect(counters.events).toBe(3);
});

test("an entry's fields replace the feed's, and its filter applies after the feed's", () => {
  const [all, large] = [sums(), sums()];
  const buyers = new KeyedWindow({ size: 10, stats: ['distinct'] });
  const { ingest, skips } = watch({
    records: 'data',
    filter: (_, frame) => frame.live,
    into: [all, { target: large, filter: ({ v }) => v > 5 }, { target: buyers, key: 'shop', value: 'buyer' }],
  });
  ingest({ live: false, data: [{ v: 100, shop: 'x', buyer: 'eve' }] });
  ingest({ live: true, data: [1, 9].map((v) => ({ v, shop: 'x', buyer: `b${v}` })) });
  expect([all.get('sum'), large.get('sum'), buyers.get('x', 'distinct')]).toEqual([10, 9, 2]);
  expect(skips).toEqual(['filtered']);
});

test('with no value, records count as 1 and acknowledgments do not', () => {
  const window = sums();
  const { ingest, counters } = watch({ value: undefined, time: 't', into: window });
  ingest([{ t: T }, { t: T }, { subscribed: true }, 'pong', null]);
  expect(window.get('sum')).toBe(2);
  expect(counters).toMatchObject({ events: 2, skipped: 3, invalid: 0 });
});

test('an absent, null or blank value is skipped, and zero is not', () => {
  const window = sums();
  const { ingest, skips } = watch({ into: [window] });
  ingest([{}, { v: null }, { v: ' ' }, { v: 0 }]);
  expect([window.length, skips]).toEqual([1, ['no-value', 'no-value', 'no-value']]);
});

test.each([
  [{ v: '1,5' }, 'WINDROW_INVALID_VALUE', /^value 'v': "1,5"/],
  [{ v: true }, 'WINDROW_INVALID_VALUE', /^value 'v'/],
  [{ w: {} }, 'WINDROW_INVALID_VALUE', /^y 'w'/],
  [{ k: undefined }, 'WINDROW_INVALID_KEY', /^key 'k'/],
  [{ t: '01/02/2014' }, 'WINDROW_INVALID_TIME', /^time 't'/],
  [{ t: undefined }, 'WINDROW_INVALID_TIME', /^time 't'/],
])('a record with %p costs only itself, and the error names the field', (change, code, message) => {
  const window = new KeyedWindow({ duration: '1m', stats: ['sumXY'] });
  const onError = jest.fn();
  const good = { k: 'a', v: 2, w: 3, t: T };
  const { ingest, counters } = watch({ key: 'k', y: 'w', time: 't', into: [window], onError });
  ingest([good, { ...good, ...change }, good]);
  expect(window.get('a', 'sumXY')).toBe(12);
  expect(counters).toMatchObject({ events: 2, invalid: 1 });
  expect(onError.mock.calls).toEqual([[expect.objectContaining({ code }), { ...good, ...change }]]);
  expect(onError.mock.calls[0][0].message).toMatch(message);
});

test('a record that only some targets can read reaches those, and is invalid once', () => {
  const names = new SlidingWindow({ size: 9, stats: ['distinct'] });
  const { ingest, counters } = watch({ into: [sums(), names, { target: sums(), value: ({ v }) => v }] });
  ingest({ v: 'text' });
  expect(names.get('distinct')).toBe(1);
  expect(counters).toMatchObject({ events: 1, invalid: 1 });
});

test('a record that its only target refuses is invalid, and not an event', () => {
  const window = new KeyedWindow({ size: 9, stats: ['sum'], maxKeys: 1 });
  const onError = jest.fn();
  const { ingest, counters } = watch({ key: 'k', into: [window], onError });
  ingest(['a', 'b', 'a'].map((k) => ({ k, v: 1 })));
  expect(window.get('a', 'sum')).toBe(2);
  expect(counters).toMatchObject({ events: 2, invalid: 1 });
  expect(onError.mock.calls).toEqual([[expect.objectContaining({ code: 'WINDROW_LIMIT' }), { k: 'b', v: 1 }]]);
});

test('a disposed target does not starve the others', () => {
  const [gone, kept] = [sums(), sums()];
  const { ingest, errors } = watch({ into: [gone, kept] });
  gone.dispose();
  ingest({ v: 4 });
  expect(kept.get('sum')).toBe(4);
  expect(errors.map(({ code }) => code)).toEqual(['WINDROW_DISPOSED']);
});

test("times are in each target's unit, unless the feed has one", () => {
  const latest = (timeUnit) => new SlidingWindow({ size: 1, stats: ['timeOfMax'], timeUnit });
  const [seconds, milliseconds] = [latest('s'), latest('ms')];
  const read = () => [seconds.get('timeOfMax'), milliseconds.get('timeOfMax')];
  watch({ time: 't', into: [seconds, milliseconds] }).ingest({ v: 1, t: '5' });
  expect(read()).toEqual([5000, 5]);
  watch({ time: 't', timeUnit: 'us', into: [seconds, milliseconds] }).ingest({ v: 1, t: 9e6 });
  expect(read()).toEqual([9000, 9000]);
});

test('onSkip hears of the events that a target drops', () => {
  const window = new SlidingWindow({ duration: '1m', stats: ['sum'] });
  const onSkip = jest.fn();
  const { ingest, counters } = watch({ time: 't', into: window, onSkip });
  const [late, ahead] = [-1e6, 1e9].map((offset) => ({ v: 100, t: T + offset }));
  const wall = jest.spyOn(Date, 'now').mockReturnValue(T);
  const live = new SlidingWindow({ duration: '1m', stats: ['sum'], clock: 'live' });
  const second = watch({ time: 't', into: live, onSkip });
  ingest([{ v: 1, t: T }, late]);
  expect(window.get('sum')).toBe(1);
  for (const record of [{ v: 1, t: T }, ahead, { v: 2, t: T }]) second.ingest(record);
  expect(live.get('sum')).toBe(3);
  wall.mockRestore();
  expect(onSkip.mock.calls).toEqual([
    ['late', late, window],
    ['ahead', ahead, live],
  ]);
  expect(counters).toMatchObject({ events: 2, skipped: 0 });
});

test("the error for a wrong unit names the feed's own", () => {
  const window = new SlidingWindow({ duration: '1m', stats: ['sum'], clock: 'live' });
  const { ingest, errors } = watch({ time: 't', timeUnit: 's', into: window });
  ingest({ v: 1, t: Date.now() });
  expect(errors).toMatchObject([{ code: 'WINDROW_TIME_UNIT', message: expect.stringMatching(/when read as 's'/) }]);
});

test("text with no zone is read in a history's timeZone", () => {
  const history = new TiltedHistory({ partition: '1h', retain: '2d', timeZone: 'Asia/Tokyo' });
  watch({ time: 't', into: history }).ingest({ v: 1, t: '2025-01-01 09:00:00' });
  expect(history.now).toBe(T);
});

test('a window that only counts takes numbers of any size', () => {
  const window = new SlidingWindow({ size: 9, stats: ['count'] });
  watch({ into: window }).ingest({ v: 1e20 });
  expect(window.get('count')).toBe(1);
});

test('a field function that throws costs one record', () => {
  const { ingest, values, counters } = watch({ value: (record) => record.a.b });
  ingest([{}, { a: { b: 1 } }]);
  expect([values, counters.invalid]).toEqual([[1], 1]);
});

describe('callbacks', () => {
  const fail = () => {
    throw new Error('mine');
  };
  const stepped = (onStep) => new SlidingWindow({ duration: 10, step: 10, stats: ['sum'], onStep });
  const twoPanes = [0, 10].map((t) => ({ v: 1, t }));

  test('what onStep throws reaches the caller after every target has the frame', () => {
    const after = sums();
    const { ingest } = watch({ time: 't', into: [stepped(fail), after] });
    expect(() => ingest(twoPanes)).toThrow('mine');
    expect(after.get('sum')).toBe(2);
  });

  test('what onError throws reaches the caller once, and loses nothing', () => {
    const window = sums();
    const { ingest } = watch({ into: [window], onError: fail });
    expect(() => ingest([{ v: 'x' }, { v: 1 }])).toThrow('mine');
    ingest({ v: 2 });
    expect(window.get('sum')).toBe(3);
  });

  test('onStep may feed the same ingester', () => {
    const after = sums();
    const { ingest } = watch({ time: 't', into: [stepped(() => ingest({ v: 100, t: 11 })), after] });
    ingest(twoPanes);
    expect(after.get('sum')).toBe(102);
  });
});

test.each([
  [() => undefined, /object of options/],
  [() => ({}), /into must list/],
  [() => ({ into: [] }), /into must list/],
  [() => ({ into: [sums(), {}] }), /into\[1\] must be a window/],
  [() => ({ into: [[sums()]] }), /into\[0\] must be a window/],
  [() => ({ into: [{ target: sums(), vlaue: 'v' }] }), /Did you mean 'value'/],
  [() => ({ into: [sums()], record: 'data' }), /Did you mean 'records'/],
  [() => ({ into: [sums()], value: 3 }), /value must be a path/],
  [() => ({ into: [sums()], filter: 3 }), /filter must be a function/],
  [() => ({ into: [sums()], filter: "type = 'a'" }), /^filter/],
  [() => ({ into: [sums()], timeUnit: 'sec' }), /timeUnit must be one of/],
  [() => ({ into: [sums()], maxIds: 0 }), /maxIds/],
  [() => ({ into: [new KeyedWindow({ size: 1, stats: ['sum'] })] }), /is keyed: set key/],
  [() => ({ into: [sums({ stats: ['slope'] })] }), /pairs: set y/],
])('bad options are refused at once (%#)', (options, message) => {
  expect(() => ingester(options())).toThrow(
    expect.objectContaining({ code: expect.stringMatching(/^WINDROW_/), message: expect.stringMatching(message) }),
  );
});

test('an argument that would be ignored is refused', () => {
  expect(() => ingester({ into: sums() }, { value: 'v' })).toThrow(/takes nothing more/);
});
