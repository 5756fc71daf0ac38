const { KeyedHistory, KeyedWindow, restore, SlidingWindow, TiltedHistory } = require('windrow');
const { START } = require('./support/data.cjs');
require('./support/matchers.cjs');

const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];

let wall;
beforeEach(() => {
  wall = START;
  jest.spyOn(Date, 'now').mockImplementation(() => wall);
});
afterEach(() => jest.restoreAllMocks());

const WINDOW = { stats: ['sum'], duration: '10s' };
const HISTORY = { stats: ['sum'], partition: 10, retain: '1h', drawers: Infinity };
const LAST = { last: '10s' };

/** `sum` is over the last ten seconds, and `ahead` is the default maxAhead. */
const SUBJECTS = [
  { Class: SlidingWindow, options: WINDOW, key: [], ahead: 5 * SECOND, sum: (it) => it.get('sum') },
  { Class: SlidingWindow, options: { ...WINDOW, step: 10 }, key: [], ahead: 5 * SECOND, sum: (it) => it.read().sum },
  { Class: KeyedWindow, options: WINDOW, key: ['k'], ahead: 5 * SECOND, sum: (it) => it.get('k', 'sum') },
  { Class: TiltedHistory, options: HISTORY, key: [], ahead: MINUTE, sum: (it) => it.query(LAST).stats.sum },
  { Class: KeyedHistory, options: HISTORY, key: ['k'], ahead: MINUTE, sum: (it) => it.query('k', LAST).stats.sum },
].map((subject) => ({ ...subject, name: `${subject.Class.name}${subject.options.step ? ' with a step' : ''}` }));

describe.each(SUBJECTS)('$name', ({ Class, options, key, ahead, sum }) => {
  const create = (more) => new Class({ ...options, ...more });
  const push = (target, value, time) => target.push(...key, value, time);
  const pushMany = (target, values, times) => target.pushMany(...key.map((k) => values.map(() => k)), values, times);

  test('on the event clock ignores the wall, takes any jump, and never goes back', () => {
    const target = create();
    push(target, 1, 0);
    wall += DAY;
    expect(sum(target)).toBe(1);
    push(target, 2, 400 * DAY);
    target.advance(0);
    push(target, 4, 5);
    expect([sum(target), target.dropped]).toEqual([2, { late: 1, ahead: 0 }]);
    target.advance(400 * DAY + 11 * SECOND);
    expect(sum(target)).toBe(0);
  });

  test('on the live clock expires when quiet, even if the device is hours behind', () => {
    const target = create({ clock: 'live' });
    push(target, 1, START - 3 * HOUR);
    wall += 9 * SECOND;
    expect(sum(target)).toBe(1);
    wall += 2 * SECOND;
    expect(sum(target)).toBe(0);
  });

  test('on the live clock counts from the moment of the push, not of the next read', () => {
    const target = create({ clock: 'live' });
    for (let i = 0; i < 5; i++, wall += 3 * SECOND) push(target, 2 ** i, wall);
    expect([sum(target), target.dropped]).toEqual([4 + 8 + 16, { late: 0, ahead: 0 }]);
  });

  test('on the live clock counts the time spent in a snapshot', () => {
    const target = create({ clock: 'live' });
    pushMany(target, [1, 2], [START - 4 * SECOND, START]);
    const bytes = target.snapshot();
    wall += 7 * SECOND;
    expect(sum(restore(bytes))).toBe(2);
  });

  test('goes live when an event has no time', () => {
    const target = create();
    push(target, 1);
    wall += 6 * SECOND;
    pushMany(target, [2, 4]);
    wall += 6 * SECOND;
    expect(sum(target)).toBe(6);
  });

  test('loses nothing when the wall clock steps back, and goes on expiring', () => {
    const target = create();
    push(target, 1);
    wall -= HOUR;
    push(target, 2);
    expect([sum(target), target.dropped]).toEqual([3, { late: 0, ahead: 0 }]);
    wall += 11 * SECOND;
    push(target, 4);
    expect(sum(target)).toBe(4);
  });

  test('carries on after the machine has slept', () => {
    const target = create({ clock: 'live' });
    push(target, 1, wall);
    wall += 9 * HOUR;
    push(target, 2, wall);
    push(target, 4);
    expect([sum(target), target.dropped]).toEqual([6, { late: 0, ahead: 0 }]);
  });

  test('on a function clock follows the later of it and the newest event', () => {
    let time = 1000;
    const target = create({ clock: () => time });
    push(target, 1);
    push(target, 2, 4000);
    time = 12_000;
    expect(sum(target)).toBe(2);
    time = 0;
    expect(sum(target)).toBe(2);
    time = 15_000;
    expect(sum(target)).toBe(0);
  });

  test('is unharmed by a function clock that throws or gives no time', () => {
    const clock = jest.fn(() => START);
    const target = create({ clock });
    push(target, 1);
    clock.mockImplementationOnce(() => NaN).mockImplementationOnce(() => JSON.parse('{'));
    expect(() => push(target, 2)).toBeRefused('.+', 'clock');
    expect(() => push(target, 4)).toThrow('JSON');
    expect(sum(target)).toBe(1);
  });

  test('takes an event at maxAhead, and counts one beyond it without moving', () => {
    const target = create({ clock: 'live' });
    push(target, 1, START);
    push(target, 2, START + ahead + 1);
    expect([sum(target), target.dropped.ahead]).toEqual([1, 1]);
    push(target, 4, START + ahead);
    expect([sum(target) & 6, target.dropped.ahead]).toEqual([4, 1]);
  });

  test.each([
    ['one by one', (target, values, times) => values.forEach((value, i) => push(target, value, times[i]))],
    ['in a batch', pushMany],
  ])('accepts a true jump at its third event in a row, %s', (_, send) => {
    const target = create({ maxAhead: '2s' });
    send(target, [1, 2, 4, 8], [0, HOUR, HOUR + 1, 5]);
    expect([sum(target), target.dropped.ahead]).toEqual([9, 2]);
    send(target, [16, 32], [HOUR + 20, HOUR + 10]);
    expect([sum(target), target.dropped.ahead]).toEqual([9, 4]);
    send(target, [64, 128], [HOUR + 30, HOUR + 40]);
    expect([sum(target), target.dropped]).toEqual([240, { late: 0, ahead: 2 }]);
  });

  test('keeps events that are held aside through a snapshot', () => {
    const target = create({ maxAhead: '2s' });
    pushMany(target, [1, 2, 4], [0, HOUR, HOUR]);
    const restored = restore(target.snapshot());
    push(restored, 8, HOUR);
    expect([sum(restored), restored.dropped.ahead]).toEqual([14, 0]);
  });

  test.each([
    ['a function clock', () => START, HOUR],
    ['the live clock, over a day ahead of the wall', 'live', 365 * DAY],
  ])('never accepts a jump under %s', (_, clock, jump) => {
    const target = create({ clock });
    push(target, 1, START);
    for (let i = 0; i < 5; i++) push(target, 2, START + jump + i);
    expect([sum(target), target.dropped.ahead]).toEqual([1, 5]);
  });

  test('on the live clock is not led astray by a first event a year ahead', () => {
    const target = create({ clock: 'live' });
    push(target, 1, START + 365 * DAY);
    push(target, 2, START);
    expect([sum(target), target.dropped]).toEqual([2, { late: 0, ahead: 1 }]);
  });

  test.each([START / 1000, START * 1000])('on the live clock points to timeUnit for the time %d', (time) => {
    const target = create({ clock: 'live' });
    expect(() => push(target, 1, time)).toBeRefused('TIME_UNIT', 'timeUnit');
    expect(() => pushMany(target, [1, 1], [START, time])).toBeRefused('TIME_UNIT', 'timeUnit');
    expect(sum(target)).toBe(0);
  });
});

test.each([
  ['1s', SECOND],
  ['1h', MINUTE],
])('the default maxAhead of a %s window is %d ms', (duration, ahead) => {
  const window = new SlidingWindow({ stats: ['last'], duration, clock: () => START });
  window.push(1, START + ahead + 1);
  window.push(2, START + ahead);
  expect([window.get('last'), window.dropped.ahead]).toEqual([2, 1]);
});

test('a window without a duration never reads a clock', () => {
  const clock = jest.fn(() => START);
  for (const window of [new SlidingWindow({ stats: ['sum'], size: 2 }), new SlidingWindow({ stats: ['sum'], clock })]) {
    Date.now.mockClear();
    window.push(1);
    window.pushMany([2]);
    expect([window.get('sum'), clock.mock.calls.length, Date.now.mock.calls.length]).toEqual([3, 0, 0]);
  }
});

test('length, keys and top expire on reading, too', () => {
  const windows = [new SlidingWindow(WINDOW), new KeyedWindow(WINDOW), new KeyedWindow(WINDOW)];
  windows[0].push(1);
  windows.slice(1).forEach((window) => window.push('k', 1));
  wall += 10 * SECOND;
  expect([windows[0].length, windows[1].keys(), windows[2].top('sum', 1)]).toEqual([0, [], []]);
});

test('advance in another unit is refused under a live clock', () => {
  const window = new SlidingWindow({ duration: '1m', clock: 'live', stats: ['count'] });
  expect(() => window.advance(Date.now() * 1000)).toThrow(/timeUnit: 'us'/);
  window.push(1, Date.now());
  expect(window.get('count')).toBe(1);
});
