const { KeyedWindow, restore, SlidingWindow } = require('windrow');
const { ingester } = require('windrow/feed');
const { START } = require('./support/data.cjs');
require('./support/matchers.cjs');
const { pushBatch, pushOne } = require('./support/push.cjs');
const { SUBJECTS } = require('./support/subjects.cjs');

const DAY = 86_400_000;

describe.each(SUBJECTS)('$name', ({ Class, keyed, options, events, sumOf }) => {
  const create = (more) => new Class({ ...options, ...more });
  const calls = [
    (target, time) => pushOne(target, [], events([1, time])[0]),
    (target, time) => pushBatch(target, [], events([1, time])),
    (target, time) => target.pushRows([{ x: 1, time }], { value: 'x', time: 'time', ...(keyed && { key: 'x' }) }),
    (target, time) => target.advance(time),
  ];

  test.each([
    [START / 1000, undefined, "'s'"],
    [String(START / 1000), undefined, "'s'"],
    [START * 1000, undefined, "'us'"],
    [START * 1000, 'ms', "'us'"],
    [BigInt(START) * 1_000_000n, undefined, "'ns'"],
    [START, 's', "'ms'"],
    ['20240301', undefined, '2024-03-01'],
    ['202403011000', undefined, '20240301T1000'],
    ['20240301100000', undefined, '20240301T100000'],
  ])('refuses the first time %p under timeUnit %p, by every call and after a restore', (time, timeUnit, words) => {
    for (const target of [create({ timeUnit }), restore(create({ timeUnit }).snapshot())]) {
      for (const call of calls) expect(() => call(target, time)).toBeRefused('TIME_UNIT', words);
      expect([target.now, sumOf(target)]).toEqual([-Infinity, 0]);
    }
  });

  test.each([
    [START / 1000, 'ms'],
    ['20240301', 'ms'],
    [5000, undefined],
    [new Date(START / 1000), undefined],
  ])('takes the first time %p under timeUnit %p', (time, timeUnit) => {
    const target = create({ timeUnit });
    calls[0](target, time);
    expect(target.now).toBe(Number(time));
  });

  test('refuses it from a feed, which says why', () => {
    const [into, onError] = [create(), jest.fn()];
    const ingest = ingester({ key: keyed ? 'x' : undefined, value: 'x', time: 'time', into, onError });
    ingest({ x: 1, time: START / 1000 });
    expect([sumOf(into), ingest.counters.invalid]).toEqual([0, 1]);
    expect(onError.mock.calls[0][0].message).toContain("'s'");
  });

  test('refuses an import with an absent time by its row, and is left as it was', () => {
    const target = create();
    const rows = events([1, START], [2, undefined], [4, START + 1]);
    expect(() => pushBatch(target, [], rows)).toBeRefused('INVALID_TIME', 'times[1]');
    expect([target.now, sumOf(target)]).toEqual([-Infinity, 0]);
    pushBatch(target, [], [rows[0], rows[2]]);
    expect([target.now, sumOf(target)]).toEqual([START + 1, 5]);
  });

  test('stamps an absent time among recent ones, or under a clock function', () => {
    const [recent, clocked] = [create(), create({ clock: () => START })];
    pushBatch(recent, [], events([1, Date.now() - DAY / 2], [4, Date.now() - 5], [2, undefined]));
    pushBatch(clocked, [], events([1, START - 5], [2, undefined]));
    expect([sumOf(recent), sumOf(clocked)]).toEqual([6, 3]);
  });
});

test('any unit passes where the length is a number, or the time is near performance.now()', () => {
  const [numeric, text] = [60, '1m'].map((duration) => new SlidingWindow({ duration, stats: ['sum'] }));
  const uptime = jest.spyOn(performance, 'now').mockReturnValue(START / 1000 + 5000);
  for (const window of [numeric, text]) window.push(1, START / 1000);
  uptime.mockRestore();
  expect([numeric.now, text.now]).toEqual([START / 1000, START / 1000]);
});

test('a duration finer than its times can resolve is refused, first or later', () => {
  const [window, keyed] = [SlidingWindow, KeyedWindow].map((Class) => new Class({ duration: 1e-6, stats: ['sum'] }));
  for (let i = 0; i < 20; i++) window.push(1, 0);
  for (const call of [
    () => window.push(1, START),
    () => window.pushMany([1, 1], [0, START]),
    () => window.advance(START),
    () => keyed.push('a', 1),
    () => keyed.pushMany(['a', 'b'], [1, 1], [0, START]),
  ]) {
    expect(call).toBeRefused('INVALID_DURATION', 'resolve');
  }
  expect([window.get('sum'), window.now, keyed.keys(), keyed.now]).toEqual([20, 0, [], -Infinity]);
});
